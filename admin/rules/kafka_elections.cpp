// Whom Kafka elects, and what follows when brokers are lost.

#include <algorithm>

#include "admin/rules/controller_dry_run.h"
#include "admin/rules/kafka_rules.h"
#include "admin/wording/wording.h"
#include "cluster/controller/impact.h"
#include "cluster/controller/loss.h"

namespace regent {
namespace {

/// Waiting does not bring back a replica that Kafka has taken offline with its directory.
void blame_failed_directories(const KafkaRules& rules, const Metadata& metadata,
                              const BrokerList& lost, AffectedPartition& affected) {
  if (affected.obstacle != Obstacle::catching_up) return;
  BrokerList failed = affected.waiting_for;
  std::erase_if(failed, [&](BrokerId id) {
    return rules.can_serve({affected.topic, affected.partition}, id);
  });
  affected.waiting_for = without(affected.waiting_for, failed);
  if (std::ssize(affected.isr) + std::ssize(affected.waiting_for) >= affected.min_isr) return;
  affected.obstacle = Obstacle::log_dir_failed;
  affected.waiting_for = among(without(failed, lost), metadata.live_brokers());
}

/// Kafka takes the first replica in the assignment that is up, however short its log.
void foresee_unclean_winner(const KafkaRules& rules, const Snapshot& snapshot,
                            ElectionOutcome& outcome) {
  const TopicPartition name{outcome.topic, outcome.partition};
  const PartitionState& state = *snapshot.metadata.partition(name);
  const BrokerList up = among(state.replicas, snapshot.metadata.live_brokers());
  std::map<BrokerId, LogEnd> logs;
  BrokerList usable;
  for (const BrokerId id : up) {
    if (!rules.can_serve(name, id)) continue;
    usable.push_back(id);
    if (const ReplicaStatus* replica = snapshot.replica(name, id)) logs[id] = replica->end;
  }
  if (usable.empty()) {
    outcome.message =
        up.empty()
            ? fmt::format("none of its replicas ({}) is up", to_string(state.replicas))
            : fmt::format("its only replicas that are up, on {}, are in failed log directories",
                          name_brokers(up));
    return;
  }
  outcome.result = ElectionResult::elected;
  outcome.leader = usable.front();
  outcome.message.clear();
  outcome.candidates = rank_candidates(state, logs);
}

}  // namespace

// PartitionChangeBuilder.electAnyLeader and canElectLastKnownLeader. The last known leader is
// passed over while anyone is eligible, even a broker that is no longer a replica.
bool KafkaRules::needs_unclean_election(const TopicPartition& name) const {
  const PartitionState& state = *metadata_.partition(name);
  if (state.leader || !state.isr.empty() || !state.elr.empty()) return false;
  if (!eligible_without_copy(name).empty()) return true;
  return snapshot_.kafka.eligible_replicas == true && state.last_known_elr.empty();
}

// ConfigurationControlManager.getTopicConfig reads the active controller's own file. Under
// ZooKeeper that is a broker's.
UncleanDecider KafkaRules::unclean_decider() const {
  const BrokerRecord* broker =
      snapshot_.controller ? metadata_.broker(*snapshot_.controller) : nullptr;
  const bool was_read = broker != nullptr && broker->is_up() &&
                        !contains(snapshot_.unreachable, broker->id) &&
                        !snapshot_.withheld.contains(Withheld::broker_configs);
  return {was_read ? broker : nullptr, was_read};
}

// PartitionChangeBuilder.electAnyLeader; under ZooKeeper, offlinePartitionLeaderElection.
Impact KafkaRules::impact_of_losing(const BrokerList& lost) const {
  const auto fail_over = [&](const Topic& topic, PartitionIndex index, PartitionState& state) {
    const BrokerId old_leader = *state.leader;
    state.isr = without(true_state({topic.name, index}).isr, lost);
    if (!contains(lost, old_leader)) return;
    BrokerList able =
        without(among(state.replicas, state.isr.empty() ? state.elr : state.isr), lost);
    std::erase_if(able, [&](BrokerId id) { return !can_serve({topic.name, index}, id); });
    state.leader.reset();
    if (able.empty()) return;
    state.leader = able.front();
    if (state.isr.empty()) state.isr = {able.front()};
    const std::int32_t configured = configured_min_isr(topic, state.leader);
    if (configured != configured_min_isr(topic, old_leader)) {
      state.min_isr = min_isr_in_force(state, configured);
    }
  };
  Impact impact = impact_on_partitions(metadata_, lost, fail_over);
  for (auto* list : {&impact.offline, &impact.under_min_isr}) {
    for (AffectedPartition& each : *list) blame_failed_directories(*this, metadata_, lost, each);
  }
  impact.quorum_lost = quorum_loss(lost);
  return impact;
}

std::vector<std::string> KafkaRules::doubts_about_losing(const BrokerList& lost) const {
  if (const Status understood = require_understood(); !understood) {
    return {capitalised(understood.error().message) + "."};
  }
  if (const auto& gaps = snapshot_.described) {
    std::vector<std::string> doubts{
        "The text does not show whether there are other topics, or where the controllers run."};
    if (gaps->without_min_isr.empty()) return doubts;
    doubts.push_back(fmt::format("Nor does it give the min ISR of {}, which is taken to be 1.",
                                 name_topics(gaps->without_min_isr)));
    return doubts;
  }
  if (!snapshot_.kraft || !snapshot_.kraft->voters.empty() || snapshot_.stale) return {};
  BrokerList may_vote = lost;
  std::erase_if(may_vote, [&](BrokerId id) {
    const BrokerRecord* broker = metadata_.broker(id);
    if (broker == nullptr || !broker->is_up()) return true;
    const auto roles = broker->file_configs.find("process.roles");
    return roles != broker->file_configs.end() && roles->second == "broker";
  });
  if (may_vote.empty()) return {};
  return {fmt::format("The KRaft voters could not be read, and {} may be among them.",
                      name_brokers(may_vote))};
}

BrokerList KafkaRules::absent_voters() const {
  if (!snapshot_.kraft) return {};
  BrokerList absent = snapshot_.kraft->voters;
  std::erase_if(absent, [&](BrokerId id) {
    const BrokerRecord* broker = metadata_.broker(id);
    return !contains(snapshot_.kraft->absent, id) && (broker == nullptr || broker->is_up());
  });
  return absent;
}

std::optional<QuorumLoss> KafkaRules::quorum_loss(const BrokerList& lost) const {
  if (!snapshot_.kraft || among(snapshot_.kraft->voters, lost).empty()) return std::nullopt;
  const BrokerList& voters = snapshot_.kraft->voters;
  const BrokerList staying = without(voters, lost);
  QuorumLoss loss{.voters = voters,
                  .left = without(staying, absent_voters()),
                  .majority = std::ssize(voters) / 2 + 1};
  if (std::ssize(loss.left) >= loss.majority) return std::nullopt;
  if (std::ssize(staying) < loss.majority) {
    loss.obstacle = Obstacle::no_other_copy;
  } else {
    loss.waiting_for = without(staying, loss.left);
  }
  return loss;
}

Result<Elections> KafkaRules::check(const ElectLeaders& request) const {
  REGENT_TRY(require_understood());
  REGENT_ASSIGN(elections, dry_run_on(snapshot_, request));
  for (ElectionOutcome& outcome : elections.partitions) {
    const TopicPartition name{outcome.topic, outcome.partition};
    if (outcome.result == ElectionResult::no_candidate) {
      foresee_unclean_winner(*this, snapshot_, outcome);
    }
    if (request.type != ElectionType::preferred || outcome.result == ElectionResult::not_needed ||
        outcome.result == ElectionResult::unknown_partition) {
      continue;
    }
    const PartitionState& state = *metadata_.partition(name);
    const BrokerId preferred = state.replicas.front();
    const bool silent = contains(snapshot_.unreachable, preferred) &&
                        !contains(snapshot_.without_listener, preferred);
    if (!metadata_.is_up(preferred) || (can_serve(name, preferred) && !silent)) continue;
    outcome.result = ElectionResult::preferred_unavailable;
    outcome.leader = state.leader;
    outcome.message =
        fmt::format("the preferred leader, broker {}, {}", preferred,
                    silent ? "does not answer" : "has its copy in a log directory that has failed");
  }
  return std::move(elections);
}

}  // namespace regent
