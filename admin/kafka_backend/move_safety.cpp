#include "admin/kafka_backend/move_safety.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// A broker that has just died stays in the ISR for some seconds.
BrokerList in_sync(const Snapshot& snapshot, const PartitionState& state) {
  return state.leader ? without(state.isr, snapshot.unreachable) : BrokerList();
}

BrokerList complete_copies(const PartitionState& state) { return united(state.isr, state.elr); }

bool can_delete(const Snapshot& snapshot, const PartitionState& state, const BrokerList& deleted) {
  return among(deleted, complete_copies(state)).empty() ||
         std::ssize(without(in_sync(snapshot, state), deleted)) >= state.min_isr;
}

/// KRaft may end a move as soon as the replicas in `copied` are in sync, whatever the others are.
bool ends_with_enough_copies(const Snapshot& snapshot, const PartitionState& state,
                             const BrokerList& target, const BrokerList& copied) {
  const auto keeps_enough = [&](const BrokerList& now) {
    return std::ssize(among(target, united(now, copied))) >=
           std::min({std::int64_t{state.min_isr}, std::ssize(target), std::ssize(now)});
  };
  return !state.leader ||
         (keeps_enough(in_sync(snapshot, state)) && keeps_enough(complete_copies(state)));
}

/// PartitionChangeBuilder is told the new lists of added and removed replicas only if they are not
/// empty. Otherwise the old move's stay, and may contradict the new target.
std::optional<BrokerList> copied_if_retargeted(const PartitionState& state,
                                               const BrokerList& target) {
  if (without(state.replicas, target).empty() && !state.removing().empty()) return std::nullopt;
  const BrokerList added = without(target, state.replicas);
  if (!added.empty()) return added;
  return without(state.adding(), target).empty() ? std::optional(state.adding()) : std::nullopt;
}

Error drops_in_sync_replicas(const Assignment& line) {
  return fail(ErrorCode::unsafe,
              "the plan drops in-sync replicas of {} and keeps ones that are out of sync, which "
              "would leave fewer complete copies than min ISR. Wait until those have caught up, or "
              "plan without them",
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

}  // namespace

bool can_cancel_kafka_move(const Snapshot& snapshot, const PartitionState& state) {
  // With no original replica in the ISR, PartitionReassignmentRevert puts a stale one there.
  return !without(state.isr, state.adding()).empty() && can_delete(snapshot, state, state.adding());
}

Result<MoveOrdering> order_kafka_move(const Snapshot& snapshot, const Assignment& line) {
  const PartitionState& state = *snapshot.metadata.partition(line.name());
  const BrokerList& target = line.replicas;
  const BrokerList adding = state.adding();
  const BrokerList copied = without(target, without(state.replicas, adding));
  if (!ends_with_enough_copies(snapshot, state, target, copied))
    return drops_in_sync_replicas(line);
  if (!state.reassignment) return MoveOrdering::direct;
  // Under ZooKeeper the original replicas are remembered, and only unwanted copies are deleted.
  if (!snapshot.kraft) {
    if (can_delete(snapshot, state, without(adding, target))) return MoveOrdering::direct;
    return deletes_needed_copies(line, state);
  }
  // KRaft would count the old move's copies as originals, so it is cancelled first where possible.
  // Below min ISR a copy that this deletes stays eligible, and would be so when added again empty.
  const bool has_enough = std::ssize(without(in_sync(snapshot, state), adding)) >= state.min_isr;
  if (can_cancel_kafka_move(snapshot, state) && (has_enough || among(adding, target).empty())) {
    return MoveOrdering::after_cancelling;
  }
  const auto awaited = copied_if_retargeted(state, target);
  if (awaited && ends_with_enough_copies(snapshot, state, target, *awaited)) {
    return MoveOrdering::direct;
  }
  return deletes_needed_copies(line, state);
}

}  // namespace regent
