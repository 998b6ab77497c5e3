#include "admin/plan/evacuation.h"

#include <algorithm>

#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cluster/controller/lookup.h"
#include "cluster/controller/voters.h"

namespace regent {
namespace {

Status refuse_stranded(const Metadata& metadata, BrokerId broker) {
  const std::vector<TopicPartition> stranded = stranded_partitions(metadata, broker);
  if (stranded.empty()) return {};
  std::vector<TopicPartition> only_here;
  for (const TopicPartition& name : stranded) {
    const PartitionState& state = *metadata.partition(name);
    if (without(united(state.isr, state.elr), {broker}).empty()) only_here.push_back(name);
  }
  if (!only_here.empty() && !metadata.is_up(broker)) {
    return fail(ErrorCode::unsafe,
                "broker {} is down and holds the only complete copy of {}. Start it so that the "
                "data can be copied; if it is gone for good, `regent doctor` shows how to go on "
                "without it and what that loses",
                broker, list_partitions(only_here));
  }
  return fail(ErrorCode::unsafe,
              "there is no leader to copy {} from; `regent doctor` shows how to bring one back",
              list_partitions(stranded));
}

Result<BrokerList> evacuation_targets(const Snapshot& snapshot, BrokerId broker,
                                      const std::optional<BrokerList>& chosen) {
  const Metadata& metadata = snapshot.metadata;
  for (const BrokerId target : chosen.value_or(BrokerList())) {
    REGENT_TRY(find_broker(metadata, target));
    if (const auto reason = closed_to_new_replicas(snapshot, target)) {
      return fail(ErrorCode::invalid_assignment, "--to includes broker {}, which {}", target,
                  *reason);
    }
  }
  if (chosen) return *chosen;
  BrokerList targets = without(metadata.live_brokers(), united({broker}, snapshot.unreachable));
  std::erase_if(targets, [&](BrokerId id) {
    return metadata.broker(id)->drained || closed_to_new_replicas(snapshot, id);
  });
  return targets;
}

}  // namespace

std::vector<Assignment> Evacuation::all_moves() const {
  std::vector<Assignment> moves = plan.changes();
  moves.insert(moves.end(), under_way.begin(), under_way.end());
  return moves;
}

std::vector<TopicPartition> stranded_partitions(const Metadata& metadata, BrokerId broker) {
  std::vector<TopicPartition> stranded;
  metadata.for_each_partition([&](const Topic& topic, PartitionIndex index, const auto& state) {
    if (!state.leader && contains(state.replicas, broker)) stranded.push_back({topic.name, index});
  });
  return stranded;
}

Result<Evacuation> plan_evacuation(const Snapshot& snapshot, BrokerId broker,
                                   const std::optional<BrokerList>& targets,
                                   std::optional<std::int64_t> throttle) {
  const Metadata& metadata = snapshot.metadata;
  REGENT_TRY(rules_of(snapshot)->require_understood());
  REGENT_TRY(check_not_voter(metadata, broker));
  REGENT_TRY(require_known(snapshot, Withheld::topic_configs));
  REGENT_TRY(require_known(snapshot, Withheld::reassignments));
  REGENT_ASSIGN(brokers, evacuation_targets(snapshot, broker, targets));
  REGENT_TRY(refuse_stranded(metadata, broker));
  if (metadata.is_up(broker) && rules_of(snapshot)->impact_of_losing({broker}).quorum_lost) {
    return fail(ErrorCode::unsafe,
                "broker {} is also a controller, and the quorum would have no majority without it. "
                "Change the voters first",
                broker);
  }
  Evacuation evacuation;
  bool needs_plan = false;
  std::vector<TopicPartition> homeless;
  metadata.for_each_partition([&](const Topic& topic, PartitionIndex index, const auto& state) {
    const BrokerList& eventual = eventual_replicas(state);
    if (contains(eventual, broker)) {
      needs_plan = true;
      if (without(brokers, eventual).empty()) homeless.push_back({topic.name, index});
    } else if (contains(state.replicas, broker)) {
      evacuation.under_way.push_back({topic.name, index, eventual});
    }
  });
  if (!homeless.empty()) {
    return fail(
        ErrorCode::unsafe,
        "broker {}'s copy of {} has nowhere to go: every {} has one already. Add a broker, "
        "name others with --to, or lower the replication factor first",
        broker, list_partitions(homeless),
        targets ? "broker of --to"
                : "broker that is live, and not drained, cordoned or short of a log directory,");
  }
  if (!needs_plan) return evacuation;
  REGENT_ASSIGN(moves, plan(snapshot, {.only_on = broker,
                                       .brokers = brokers,
                                       .balance = Balance::none,
                                       .throttle = throttle > 0 ? throttle : std::nullopt}));
  // Check it as `additional`: another job may be stuck on the very broker that is being emptied.
  REGENT_TRY(rules_of(snapshot)->foresee(
      StartReassignment{.partitions = moves.changes(), .additional = true, .dry_run = true}));
  evacuation.plan = std::move(moves);
  return evacuation;
}

}  // namespace regent
