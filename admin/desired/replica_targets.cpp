#include "admin/desired/replica_targets.h"

#include <algorithm>

#include "admin/desired/strategy_placement.h"
#include "admin/plan/plan.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

using ReplicaTargets = std::map<std::string, Result<std::vector<BrokerList>>>;

BrokerList absent_holders(const Metadata& metadata, const Topic& topic) {
  const BrokerList live = metadata.live_brokers();
  BrokerList absent;
  for (const PartitionState& state : topic.partitions) {
    absent = united(std::move(absent), without(eventual_replicas(state), live));
  }
  return absent;
}

/// A plan would copy the absent broker's replicas elsewhere, though it may only be restarting.
Error holder_is_down(const std::string& name, const BrokerList& absent) {
  return fail(ErrorCode::broker_down,
              "the replicas of {} cannot change while {} {} down. Start {}, or move the replicas "
              "off with `regent decommission`",
              name, name_brokers(absent), agreeing(absent, "is", "are"),
              agreeing(absent, "it", "them"));
}

bool has_factor(const Topic& topic, std::int32_t factor) {
  return std::ranges::all_of(topic.partitions, [&](const PartitionState& state) {
    return std::ssize(eventual_replicas(state)) == factor;
  });
}

void plan_factor(const Snapshot& snapshot, std::int32_t factor,
                 const std::vector<std::string>& topics, ReplicaTargets& targets) {
  const BrokerList live = snapshot.metadata.live_brokers();
  const Result<Plan> planned =
      factor > std::ssize(live)
          ? Result<Plan>(fail(ErrorCode::invalid_replication_factor,
                              "{} replicas need as many live brokers, and the cluster has {}",
                              factor, live.size()))
          : plan(snapshot, {.topics = topics,
                            .brokers = live,
                            .balance = Balance::none,
                            .replication_factor = factor,
                            .allow_decrease = true});
  if (!planned) {
    for (const std::string& name : topics) targets.emplace(name, planned.error());
    return;
  }
  for (const Assignment& line : planned->proposed) {
    // A partition that has its factor stays, or a second run would move what the first has placed.
    const BrokerList& now = eventual_replicas(*snapshot.metadata.partition(line.name()));
    targets.try_emplace(line.topic, std::vector<BrokerList>())
        .first->second->push_back(std::ssize(now) == factor ? now : line.replicas);
  }
}

bool keeps_replicas(const Topic& topic, const std::vector<BrokerList>& lists) {
  return std::ranges::mismatch(topic.partitions, lists, {}, eventual_replicas).in1 ==
         topic.partitions.end();
}

}  // namespace

ReplicaTargets replica_targets(const DesiredState& desired, const PresentState& present,
                               std::vector<Error>& gaps) {
  const Snapshot& snapshot = present.snapshot;
  const Metadata& metadata = snapshot.metadata;
  ReplicaTargets targets;
  StrategyPlacer placer(snapshot);
  std::map<std::int32_t, std::vector<std::string>> by_factor;
  std::vector<std::string> unjudged;
  for (const auto& [name, wanted] : desired.topics) {
    if (wanted.is_paused || !wanted.replicas || present.hidden_topics.contains(name)) continue;
    const Topic* topic = metadata.topic(name);
    const PlacementStrategy strategy = wanted.placement.strategy;
    const bool factor_is_met = topic == nullptr || has_factor(*topic, wanted.replicas->value);
    if (strategy == PlacementStrategy::any && factor_is_met) continue;
    const auto count = topic != nullptr ? std::ssize(topic->partitions) : 0;
    if (wanted.partitions && wanted.partitions->value < count) continue;
    const BrokerList absent = topic != nullptr ? absent_holders(metadata, *topic) : BrokerList();
    const auto has_no_rack = [&](BrokerId id) {
      return metadata.broker(id) == nullptr || !metadata.broker(id)->rack;
    };
    if (!factor_is_met && !absent.empty()) {
      targets.emplace(name, holder_is_down(name, absent));
    } else if (strategy == PlacementStrategy::any) {
      by_factor[wanted.replicas->value].push_back(name);
    } else if (strategy != PlacementStrategy::fixed && wanted.partitions->value == count &&
               std::ranges::any_of(absent, has_no_rack)) {
      unjudged.push_back(name);
    } else {
      Result<std::vector<BrokerList>> lists = placer.place(name, wanted);
      if (lists && !absent.empty() && strategy != PlacementStrategy::fixed &&
          !keeps_replicas(*topic, *lists)) {
        lists = holder_is_down(name, absent);
      }
      targets.emplace(name, std::move(lists));
    }
  }
  for (const auto& [factor, topics] : by_factor) plan_factor(snapshot, factor, topics, targets);
  if (!unjudged.empty()) {
    gaps.push_back(fail(ErrorCode::broker_down,
                        "the placement of {} depends on the rack of a broker that is down",
                        in_words(unjudged)));
  }
  return targets;
}

}  // namespace regent
