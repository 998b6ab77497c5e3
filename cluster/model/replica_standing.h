#pragma once

#include "cluster/model/partition_state.h"

namespace regent {

/// Whether a move is making the broker a copy, or has that queued.
inline bool is_new_copy(const PartitionState& state, BrokerId broker) {
  return state.reassignment && contains(state.reassignment->target, broker) &&
         !contains(state.reassignment->original, broker) && !contains(state.isr, broker);
}

/// Whether a replica is outside the ISR of a partition that has a leader. New copies do not count.
inline bool is_out_of_sync(const PartitionState& state, BrokerId replica) {
  return state.leader && !contains(state.isr, replica) && !is_new_copy(state, replica);
}

}  // namespace regent
