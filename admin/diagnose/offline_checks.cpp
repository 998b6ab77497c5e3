// Why partitions have no leader.

#include <algorithm>

#include "admin/diagnose/examination.h"
#include "cluster/base/text.h"
#include "cluster/config/group_settings.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Partitions with the same cause share one finding.
struct OfflineCause {
  FindingCode code = FindingCode::no_leader;
  std::optional<BrokerId> culprit;  ///< For the causes that are one broker's doing.
  auto operator<=>(const OfflineCause&) const = default;
};

struct OfflineGroup {
  Finding finding;
  std::map<BrokerId, std::int64_t> revives;  ///< Partitions that a broker's return alone restores.
  std::map<BrokerId, std::int64_t> revives_unless_crashed;
  std::set<BrokerId> awaited;    ///< Down, and needed.
  std::set<BrokerId> survivors;  ///< Up, but not eligible.
  std::set<BrokerId> restarted;  ///< The survivors that may have lost records.
  bool untold = false;
};

/// A partition's replicas, by what they mean for its recovery.
struct ReplicaRoles {
  BrokerList up;
  BrokerList eligible;  ///< Hold everything committed.
  BrokerList awaited;   ///< Any one suffices if some are eligible; otherwise all are needed.
  /// The snapshot file does not say who was in sync, so any replica may be the one needed.
  bool untold = false;
  /// An eligible replica that crashed loses its eligibility, so the others are needed too.
  bool needs_clean_stop = false;
};

ReplicaRoles standing_of(const Examination& exam, const TopicPartition& name,
                         const PartitionState& state) {
  ReplicaRoles standing{.eligible = united(state.isr, state.elr)};
  for (const BrokerId id : state.replicas) {
    if (exam.rules->can_serve(name, id)) standing.up.push_back(id);
  }
  BrokerList needed = standing.eligible.empty() ? state.last_known_elr : standing.eligible;
  standing.untold = needed.empty() && !state.previous_leader;
  if (standing.untold || exam.rules->needs_unclean_election(name)) needed = state.replicas;
  // An empty log is not elected while any replica that could hold a record is away.
  const auto is_empty = [&](BrokerId id) {
    const ReplicaStatus* replica = exam.snapshot.replica(name, id);
    return replica != nullptr && !replica->end.last_epoch;
  };
  if (exam.behaviour.recovers_after_crashes && standing.eligible.empty() && !needed.empty() &&
      std::ranges::all_of(needed, is_empty) && std::ranges::all_of(standing.up, is_empty)) {
    needed = state.replicas;
  }
  standing.awaited = without(needed, standing.up);
  standing.needs_clean_stop = exam.behaviour.every_crash_ends_eligibility && state.elr.size() > 1;
  return standing;
}

/// A replica that had every record until its disk was wiped or failed.
std::optional<BrokerId> lost_disk_of(const Examination& exam, const TopicPartition& name,
                                     const PartitionState& state) {
  for (const BrokerId id : state.replicas) {
    const bool was_leader = state.previous_leader == id;
    // Kafka keeps the last replica in the ISR, whatever became of it.
    const bool was_in_sync = contains(state.last_known_elr, id) ||
                             (!exam.rules->can_serve(name, id) && exam.metadata.is_up(id) &&
                              contains(united(state.isr, state.elr), id));
    if (!was_leader && !was_in_sync) continue;
    const BrokerRecord& record = exam.broker(id);
    const ReplicaStatus* replica = exam.snapshot.replica(name, id);
    // A broker that lost only some of its logs is still waited for on the other partitions.
    const bool wiped =
        record.is_up() && record.start_reason == Reason::disk_replaced &&
        !(exam.behaviour.recovers_after_crashes && contains(state.last_known_elr, id));
    const bool failed = (!record.is_up() && record.stop_reason == Reason::log_damaged) ||
                        (was_leader && state.leader_reason == Reason::log_damaged) ||
                        (replica != nullptr && replica->damaged);
    if (wiped || failed) return id;
  }
  if (!state.lost_copies.empty() && state.elr.empty() && state.last_known_elr.empty()) {
    return state.lost_copies.back().broker;
  }
  // Only a lost disk removes the last leader from the ISR, the ELR and the last known ELR.
  const bool nobody_left = state.isr.empty() && state.elr.empty() && state.last_known_elr.empty();
  return nobody_left ? state.previous_leader : std::nullopt;
}

/// None when all that is missing is the controller's decision.
std::optional<OfflineCause> cause_of(const Examination& exam, const TopicPartition& name,
                                     const PartitionState& state, const ReplicaRoles& standing) {
  if (!among(standing.eligible, standing.up).empty()) return std::nullopt;
  if (exam.rules->needs_unclean_election(name)) return {{FindingCode::no_leader}};
  if (const auto lost = lost_disk_of(exam, name, state)) return {{FindingCode::disk_lost, lost}};
  if (standing.awaited.empty()) return std::nullopt;
  for (const BrokerId id : standing.awaited) {
    if (exam.successor_of(id)) return {{FindingCode::broker_id_changed, id}};
  }
  if (state.replicas.size() == 1) return {{FindingCode::single_copy_down, state.replicas.front()}};
  const auto may_be_up = [&](BrokerId id) { return exam.is_presumed_down(id); };
  if (standing.up.empty() &&
      std::ranges::none_of(without(state.replicas, standing.awaited), may_be_up))
    return {{FindingCode::all_replicas_down}};
  const bool recovering =
      exam.behaviour.recovers_after_crashes && !among(state.last_known_elr, standing.up).empty();
  return {{recovering ? FindingCode::recovery_waiting : FindingCode::in_sync_replicas_down}};
}

void add_to_group(OfflineGroup& group, TopicPartition name, const PartitionState& state,
                  const ReplicaRoles& standing) {
  group.finding.partitions.push_back(std::move(name));
  keep_earliest(group.finding.since, state.leader_since);
  group.untold = group.untold || standing.untold;
  const bool one_will_do =
      !standing.eligible.empty() || standing.untold || standing.awaited.size() == 1;
  for (const BrokerId id : standing.awaited) {
    group.awaited.insert(id);
    group.revives[id] += one_will_do && !standing.needs_clean_stop ? 1 : 0;
    group.revives_unless_crashed[id] += standing.needs_clean_stop ? 1 : 0;
  }
  for (const BrokerId id : standing.up) {
    group.survivors.insert(id);
    if (contains(state.last_known_elr, id)) group.restarted.insert(id);
  }
}

BrokerList as_list(const std::set<BrokerId>& brokers) { return {brokers.begin(), brokers.end()}; }

std::string lost_disk_story(const Examination& exam, BrokerId id) {
  const BrokerRecord& record = exam.broker(id);
  if (!record.is_up() && record.stop_reason == Reason::log_damaged) return exam.stop_story(id);
  if (!record.is_up() || record.start_reason != Reason::disk_replaced) {
    const std::vector<std::string>& failed = failed_log_dirs_of(exam.snapshot, id);
    return fmt::format("Broker {} was in sync, but its copy has since been damaged or lost{}.", id,
                       failed.empty() ? "" : " with " + in_words(failed));
  }
  return fmt::format(
      "Broker {} was in sync, but came back{} with an empty or different disk, or without a part "
      "of it ({}). If that disk is only unmounted, restart the broker with it mounted before you "
      "elect anyone.",
      id, exam.at(record.since), join(record.log_dirs, ", "));
}

/// The end of the summary, and the evidence that is particular to the cause.
std::string explain_cause(const Examination& exam, const OfflineCause& cause, OfflineGroup& group) {
  std::vector<std::string>& evidence = group.finding.evidence;
  const BrokerList awaited = as_list(group.awaited);
  const std::string names = name_brokers(awaited);
  const std::string_view are = agreeing(awaited, "is", "are");
  const std::string holders = group.untold
                                  ? "Which replicas were in sync is not known."
                                  : fmt::format("{} held the only in-sync {}.", capitalised(names),
                                                agreeing(awaited, "copy", "copies"));
  switch (cause.code) {
    case FindingCode::disk_lost:
      evidence.push_back(lost_disk_story(exam, *cause.culprit));
      return fmt::format("broker {}'s disk was wiped or has failed", *cause.culprit);
    case FindingCode::broker_id_changed: {
      const Successor successor = *exam.successor_of(*cause.culprit);
      evidence.push_back(exam.successor_story(*cause.culprit, successor));
      return successor_claim(*cause.culprit, successor);
    }
    case FindingCode::no_leader:
      evidence.emplace_back(
          "Kafka no longer knows which replicas hold every record, as after a change of "
          "min.insync.replicas. It elects nobody by itself, whichever brokers come back.");
      return "no replica is eligible to lead any more";
    case FindingCode::single_copy_down:
      evidence.emplace_back("The replication factor is 1, so no other broker can take over.");
      return fmt::format("the only copy is on {}, which is down", names);
    case FindingCode::all_replicas_down:
      evidence.push_back(holders);
      return "every replica is down";
    case FindingCode::recovery_waiting:
      evidence.push_back(fmt::format(
          "{} came back from a crash that may have cost unsynced records. {} may hold more, so "
          "the controller waits, and will then elect the most complete log by itself.",
          capitalised(name_brokers(as_list(group.restarted))), capitalised(names)));
      return fmt::format("recovery from a crash is waiting for {}", names);
    default:
      evidence.push_back(holders);
      return fmt::format("{} {} down and the other replicas are out of sync", names, are);
  }
}

void describe_survivors(const Examination& exam, OfflineGroup& group) {
  Finding& finding = group.finding;
  if (finding.partitions.size() > 1) {
    if (group.survivors.empty()) return;
    const BrokerList survivors = as_list(group.survivors);
    finding.evidence.push_back(fmt::format("{} {} up, but may lack acknowledged records.",
                                           capitalised(name_brokers(survivors)),
                                           agreeing(survivors, "is", "are")));
    return;
  }
  for (const BrokerId id : group.survivors) {
    const ReplicaStatus* replica = exam.snapshot.replica(finding.partitions.front(), id);
    finding.evidence.push_back(
        fmt::format("Broker {} is up, but may lack acknowledged records: {}.", id,
                    replica != nullptr ? describe_log(replica->end) : "its log end is unknown"));
  }
}

WayOut revival_by(const Examination& exam, const OfflineGroup& group, BrokerId id) {
  const BrokerRecord& record = exam.broker(id);
  const std::int64_t revived = group.revives.at(id);
  const std::int64_t unless_crashed = group.revives_unless_crashed.at(id);
  const std::int64_t all = std::ssize(group.finding.partitions);
  const bool after_crash =
      group.finding.code == FindingCode::recovery_waiting || revived + unless_crashed == 0;
  std::string cost = record.stop_reason == Reason::controlled_shutdown ? "loses nothing"
                     : after_crash ? "loses nothing that survived the crash"
                                   : "loses nothing if its machine stayed up";
  if (group.finding.code == FindingCode::no_leader) {
    return exam.restart(id,
                        "loses nothing, and lets its log be elected, but brings back no leader");
  }
  if (revived == 0) {
    cost += fmt::format("; {}the other brokers named here are needed too",
                        unless_crashed == 0 ? "" : "unless it was shut down cleanly, ");
  } else if (revived != all) {
    cost += fmt::format("; brings back {} of the {} partitions", revived, all);
    if (unless_crashed != 0) {
      cost += fmt::format(", and {} more if it was shut down cleanly", unless_crashed);
    }
  }
  WayOut way = exam.restart(id, std::move(cost));
  if (record.stop_reason == Reason::log_damaged || record.is_up()) {
    way.description = fmt::format("Repair broker {}'s disk, then restart it", id);
    way.cost = "loses nothing that the disk still holds";
  }
  return way;
}

/// A consumer group can neither rebalance nor commit while its offsets partition has no leader.
void name_blocked_groups(const Examination& exam, Finding& finding) {
  std::set<PartitionIndex> leaderless;
  for (const TopicPartition& name : finding.partitions) {
    if (name.topic == offsets_topic) leaderless.insert(name.partition);
  }
  if (leaderless.empty()) return;
  const std::size_t partition_count = exam.metadata.topic(offsets_topic)->partitions.size();
  std::set<std::string> groups;
  for (const auto& [id, status] : exam.snapshot.statuses) {
    for (const std::string& group : status.blocked_groups) {
      if (leaderless.contains(offsets_partition_of(group, partition_count))) {
        groups.insert(printable(group));
      }
    }
  }
  constexpr std::size_t groups_named = 20;
  finding.evidence.push_back(
      groups.empty()
          ? "Consumer groups stored there cannot join or commit; which they are is unknown."
          : fmt::format("At least these consumer groups cannot join or commit: {}.",
                        join_some({groups.begin(), groups.end()}, groups_named)));
}

void finish_group(Examination& exam, const OfflineCause& cause, OfflineGroup& group) {
  Finding& finding = group.finding;
  finding.code = cause.code;
  finding.severity = Severity::critical;
  const std::string why = explain_cause(exam, cause, group);
  finding.summary =
      fmt::format("{} {} no leader (leader=-1): {}", name_partitions(finding.partitions),
                  agreeing(finding.partitions, "has", "have"), why);
  BrokerList awaited = as_list(group.awaited);
  finding.brokers = cause.culprit ? united({*cause.culprit}, awaited) : awaited;
  for (const BrokerId id : awaited) {
    if (cause.code != FindingCode::disk_lost || id != cause.culprit) {
      finding.evidence.push_back(exam.stop_story(id));
    }
    exam.explained.try_emplace(id, exam.findings.size());
  }
  describe_survivors(exam, group);
  name_blocked_groups(exam, finding);

  std::ranges::sort(awaited, {}, [&](BrokerId id) { return std::pair(-group.revives[id], id); });
  for (const BrokerId id : awaited) finding.options.push_back(revival_by(exam, group, id));
  offer_lossy_recovery(exam, finding);
  exam.findings.push_back(std::move(finding));
}

}  // namespace

void check_offline_partitions(Examination& exam) {
  std::map<OfflineCause, OfflineGroup> groups;
  exam.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (state.leader) return;
        TopicPartition name{topic.name, index};
        const ReplicaRoles standing = standing_of(exam, name, state);
        if (const auto cause = cause_of(exam, name, state, standing)) {
          if (exam.ignores(cause->code, topic.name)) return;
          add_to_group(groups[*cause], std::move(name), state, standing);
        } else {
          exam.awaiting_election.push_back(std::move(name));
        }
      });
  for (auto& [cause, group] : groups) finish_group(exam, cause, group);
}

}  // namespace regent
