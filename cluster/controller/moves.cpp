#include "cluster/controller/moves.h"

namespace regent {
namespace {

/// The replicas whose logs an election may yet depend on.
BrokerList counted_on(const PartitionState& partition) {
  return united(united(partition.isr, partition.elr), partition.last_known_elr);
}

}  // namespace

void claim_for_move(PartitionState& partition, JobId job, const BrokerList& target) {
  const BrokerList original =
      partition.reassignment ? partition.reassignment->original : partition.replicas;
  partition.replicas =
      among(partition.replicas, united(united(original, target), counted_on(partition)));
  partition.reassignment = Reassignment{job, original, target, /*queued=*/true};
  partition.last_job = job;
}

BrokerList copies_to_start(const PartitionState& partition) {
  return without(partition.reassignment->target, partition.replicas);
}

void start_move(PartitionState& partition) {
  partition.replicas = united(partition.reassignment->target, partition.replicas);
  partition.reassignment->queued = false;
}

BrokerList awaited_replicas(const Reassignment& move, MoveEnding ending) {
  const bool shrinks = move.target.size() < move.original.size();
  const bool all =
      ending == MoveEnding::all || (ending == MoveEnding::all_when_shrinking && shrinks);
  return all ? move.target : without(move.target, move.original);
}

bool finish_move(PartitionState& partition, const Brokers& brokers,
                 std::int32_t configured_min_isr) {
  const Reassignment& move = *partition.reassignment;
  if (move.queued) return false;
  if (!without(without(move.target, move.original), partition.isr).empty()) return false;

  PartitionState moved = partition;
  moved.reassignment.reset();
  moved.replicas = move.target;
  moved.min_isr = moved.capped_min_isr(configured_min_isr);
  moved.isr = among(partition.isr, move.target);
  moved.elr = among(partition.elr, move.target);
  moved.last_known_elr = among(partition.last_known_elr, move.target);
  const bool no_worse =
      without(counted_on(partition), move.target).empty() && moved.min_isr <= partition.min_isr;
  if (moved.under_min_isr() && !no_worse) return false;

  if (moved.leader && !contains(move.target, *moved.leader)) moved.leader.reset();
  elect_cleanly(moved, brokers);
  partition = std::move(moved);
  return true;
}

}  // namespace regent
