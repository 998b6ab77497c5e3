// Starting, retargeting and cancelling moves. Kafka deletes replicas as soon as it is told to,
// however few complete copies that leaves.

#include <algorithm>

#include "admin/rules/controller_dry_run.h"
#include "admin/rules/kafka_rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"
#include "cluster/controller/lookup.h"
#include "cluster/controller/moves.h"

namespace regent {
namespace {

BrokerList complete_copies(const PartitionState& state) { return united(state.isr, state.elr); }

bool can_delete(const Snapshot& snapshot, const PartitionState& state, const BrokerList& deleted) {
  return among(deleted, complete_copies(state)).empty() ||
         std::ssize(without(answering_isr(snapshot, state), deleted)) >= state.min_isr;
}

/// Kafka completes a move with nothing to copy at once, even if the in-sync replica that remains is
/// down or on a failed disk.
bool keeps_a_working_copy(const Snapshot& snapshot, const PartitionState& state,
                          const BrokerList& target, const BrokerList& copied) {
  return without(state.replicas, target).empty() || !without(copied, state.isr).empty() ||
         !among(target, answering_isr(snapshot, state)).empty();
}

/// Under ZooKeeper, KafkaController.updateCurrentReassignment deletes a new copy even if it leads,
/// and elects another leader only if the new target is in sync already.
bool keeps_a_leader(const Snapshot& snapshot, const PartitionState& state,
                    const BrokerList& target) {
  return snapshot.kraft || !state.leader ||
         !contains(without(state.adding(), target), *state.leader) ||
         without(target, state.isr).empty();
}

/// KRaft may end a move as soon as the replicas in `copied` are in sync, whatever the others are.
bool ends_with_enough_copies(const Snapshot& snapshot, const PartitionState& state,
                             const BrokerList& target, const BrokerList& copied) {
  const auto keeps_enough = [&](const BrokerList& now) {
    return std::ssize(among(target, united(now, copied))) >=
           std::min({std::int64_t{state.min_isr}, std::ssize(target), std::ssize(now)});
  };
  return !state.leader ||
         (keeps_enough(answering_isr(snapshot, state)) && keeps_enough(complete_copies(state)));
}

/// PartitionChangeBuilder gets the new adding and removing lists only if they are not empty.
/// Otherwise the old move's lists stay, and may contradict the new target.
std::optional<BrokerList> copied_if_retargeted(const PartitionState& state,
                                               const BrokerList& target) {
  if (without(state.replicas, target).empty() && !state.removing().empty()) return std::nullopt;
  if (BrokerList added = without(target, state.replicas); !added.empty()) return added;
  return without(state.adding(), target).empty() ? std::optional(state.adding()) : std::nullopt;
}

Error drops_in_sync_replicas(const Assignment& line) {
  return fail(ErrorCode::unsafe,
              "the plan drops in-sync replicas of {} and keeps ones that are out of sync, which "
              "would leave fewer complete copies than min ISR. Wait until those have caught up, or "
              "plan without them",
              printable(to_string(line.name())));
}

Error drops_working_copies(const Assignment& line) {
  return fail(ErrorCode::unsafe,
              "the plan deletes copies of {}, and keeps none that is both in sync and working. Get "
              "it a leader first; `regent doctor` says how",
              printable(to_string(line.name())));
}

Error deletes_needed_copies(const Assignment& line, const PartitionState& state) {
  return fail(
      ErrorCode::unsafe,
      "{} depends on the copies that its present move has made ({}), and Kafka would delete "
      "them to give it the target {}. Bring its original replicas ({}) back in sync first, "
      "or let the move finish",
      printable(to_string(line.name())), to_string(state.adding()), to_string(line.replicas),
      to_string(state.reassignment->original));
}

/// With no original replica in the ISR, PartitionReassignmentRevert puts a stale one there.
bool can_cancel(const Snapshot& snapshot, const PartitionState& state) {
  return !without(state.isr, state.adding()).empty() &&
         can_delete(snapshot, state, state.adding()) &&
         keeps_a_leader(snapshot, state, state.reassignment->original);
}

/// Refuses a plan that would make Kafka stop acks=all writes, at once or when a move ends.
Status check_writes_go_on(const KafkaRules& rules, const Metadata& metadata,
                          const std::vector<Assignment>& plan) {
  std::vector<TopicPartition> stopped;
  std::size_t writable_with = SIZE_MAX;
  for (const Assignment& line : plan) {
    const PartitionState& state = *metadata.partition(line.name());
    if (!state.leader || state.under_min_isr()) continue;
    const std::int32_t configured =
        rules.configured_min_isr(*metadata.topic(line.topic), state.leader);
    const PartitionState during{.replicas = united(line.replicas, state.replicas)};
    const PartitionState after{.replicas = line.replicas};
    if (rules.min_isr_in_force(during, configured) <= std::ssize(state.isr) &&
        rules.min_isr_in_force(after, configured) <= std::ssize(line.replicas)) {
      continue;
    }
    stopped.push_back(line.name());
    if (line.topic != stopped.front().topic) continue;
    writable_with = std::min({writable_with, state.isr.size(), line.replicas.size()});
  }
  if (stopped.empty()) return {};
  return fail(
      ErrorCode::unsafe,
      "the plan would stop acks=all writes to {}, which {} fewer replicas than {}: Kafka "
      "demands that many in sync as soon as it lists that many, new ones included. Lower "
      "the setting for the move, as in: regent configs --alter --topic {} --add-config {}={}",
      printable(list_partitions(stopped)), agreeing(stopped, "has", "have"), min_isr_key,
      printable(stopped.front().topic), min_isr_key, writable_with);
}

}  // namespace

bool KafkaRules::knows_moves() const {
  return !snapshot_.stale && !snapshot_.withheld.contains(Withheld::reassignments);
}

BrokerList KafkaRules::awaited_by_move(const PartitionState& state) const {
  return awaited_replicas(*state.reassignment, kafka_move_ending(snapshot_));
}

std::optional<std::int64_t> KafkaRules::move_throttle(const TopicPartition& name, BrokerId broker,
                                                      bool inbound) const {
  // A foreground job gives its throttle to the moves that it has yet to start.
  const Reassignment& move = *metadata_.partition(name)->reassignment;
  const auto job = metadata_.jobs.find(move.job);
  if (job != metadata_.jobs.end() && job->second.record.throttle)
    return job->second.record.throttle;
  auto [lists, is_new] = throttled_.try_emplace(name.topic);
  if (is_new) lists->second = topic_settings(metadata_, *metadata_.topic(name.topic), broker);
  const ThrottledReplicas& listed =
      inbound ? lists->second.follower_throttled : lists->second.leader_throttled;
  if (!listed.includes(name.partition, broker)) return std::nullopt;
  const BrokerSettings settings = broker_settings(metadata_, broker, {});
  return inbound ? settings.follower_throttle : settings.leader_throttle;
}

Status KafkaRules::check_target(const Assignment& line) const {
  const PartitionState& state = *metadata_.partition(line.name());
  for (const BrokerId id : line.replicas) {
    const bool is_new = !contains(state.replicas, id);
    if (is_new && contains(eligible_without_copy(line.name()), id)) {
      return fail(
          ErrorCode::unsafe,
          "Kafka still lists broker {} as eligible to lead {}, though its copy was deleted, "
          "and could elect the new, empty one. Choose another broker, or wait until the "
          "partition is back at min ISR",
          id, printable(to_string(line.name())));
    }
    if (is_cordoned(snapshot_, id) && (is_new || refuses_lists_with_cordoned_broker(snapshot_))) {
      return cordoned_target(line.name(), id);
    }
    // KafkaController.validateReplicas.
    if (!snapshot_.kraft && contains(state.adding(), id) && !metadata_.is_up(id)) {
      return fail(ErrorCode::broker_down, "The plan copies {} to broker {}, which is down.",
                  printable(to_string(line.name())), id);
    }
  }
  return {};
}

Result<MoveOrdering> KafkaRules::order_move(const Assignment& line) const {
  const PartitionState state = true_state(line.name());
  const BrokerList& target = line.replicas;
  const BrokerList adding = state.adding();
  const BrokerList copied = without(target, without(state.replicas, adding));
  if (!ends_with_enough_copies(snapshot_, state, target, copied))
    return drops_in_sync_replicas(line);
  if (!keeps_a_working_copy(snapshot_, state, target, copied)) return drops_working_copies(line);
  if (!state.reassignment) return MoveOrdering::direct;
  // Under ZooKeeper the original replicas are remembered, and only unwanted copies are deleted.
  if (!snapshot_.kraft) {
    if (can_delete(snapshot_, state, without(adding, target)) &&
        keeps_a_leader(snapshot_, state, target)) {
      return MoveOrdering::direct;
    }
    return deletes_needed_copies(line, state);
  }
  // KRaft would count the old move's copies as originals, so cancel it first where possible. Below
  // min ISR, a copy deleted by the cancel stays in the ELR, even when added again empty.
  const bool has_enough =
      std::ssize(without(answering_isr(snapshot_, state), adding)) >= state.min_isr;
  if (can_cancel(snapshot_, state) && (has_enough || among(adding, target).empty())) {
    return MoveOrdering::after_cancelling;
  }
  const auto awaited = copied_if_retargeted(state, target);
  if (awaited && ends_with_enough_copies(snapshot_, state, target, *awaited) &&
      keeps_a_working_copy(snapshot_, state, target, *awaited)) {
    return MoveOrdering::direct;
  }
  return deletes_needed_copies(line, state);
}

Status KafkaRules::check_queued_move(const Assignment& line) const {
  REGENT_TRY(require_known(snapshot_, Withheld::topic_configs));
  REGENT_TRY(check_target(line));
  REGENT_TRY(order_move(line));
  return check_writes_go_on(*this, metadata_, {line});
}

Result<JobStarted> KafkaRules::check(const StartReassignment& request) const {
  REGENT_TRY(require_understood());
  REGENT_TRY(require_known(snapshot_, Withheld::reassignments));
  const bool has_jobs = snapshot_.can(Capability::jobs);
  StartReassignment beside_others = request;
  beside_others.additional = request.additional || !has_jobs;
  REGENT_ASSIGN(started, dry_run_on(snapshot_, beside_others));
  if (has_jobs && started.reattached) return std::move(started);
  std::map<TopicPartition, BrokerList> targets;
  std::vector<Assignment> changes;
  for (const Assignment& line : request.partitions) {
    targets[line.name()] = line.replicas;
    if (eventual_replicas(*metadata_.partition(line.name())) != line.replicas)
      changes.push_back(line);
  }
  std::vector<std::string> others;
  metadata_.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (!state.reassignment) return;
        const auto target = targets.find({topic.name, index});
        if (target != targets.end() && target->second == state.reassignment->target) {
          started.reattached = started.reattached || !has_jobs;
        } else {
          others.push_back(printable(to_string(TopicPartition{topic.name, index})));
        }
      });
  if (!others.empty() && !request.additional) {
    return fail(ErrorCode::reassignment_in_progress,
                "Other moves are running ({}). Wait for them, cancel them, or pass --additional to "
                "run beside them.",
                join_some(others));
  }
  if (!changes.empty()) REGENT_TRY(require_known(snapshot_, Withheld::topic_configs));
  for (const Assignment& line : changes) {
    REGENT_TRY(check_target(line));
    REGENT_TRY(order_move(line));
  }
  REGENT_TRY(check_writes_go_on(*this, metadata_, changes));
  return std::move(started);
}

Result<Cancelled> KafkaRules::check(const CancelReassignment& request) const {
  REGENT_TRY(require_understood());
  REGENT_TRY(require_known(snapshot_, Withheld::reassignments));
  REGENT_ASSIGN(moving, dry_run_on(snapshot_, request));
  if (!moving.partitions.empty()) REGENT_TRY(require_known(snapshot_, Withheld::topic_configs));
  Cancelled cancelled;
  for (const TopicPartition& name : moving.partitions) {
    const PartitionState state = true_state(name);
    const bool possible = !state.reassignment || can_cancel(snapshot_, state);
    (possible ? cancelled.partitions : cancelled.pending).push_back(name);
  }
  return cancelled;
}

}  // namespace regent
