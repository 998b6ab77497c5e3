#pragma once

// The life of one partition's move: claimed by a job, started, and finished in one write.
// Cancelling is a move back to the original replicas.

#include "cluster/config/settings.h"
#include "cluster/controller/leadership.h"

namespace regent {

/// Enough to fill a link, and few enough that copies finish steadily under a throttle.
inline constexpr std::int32_t default_max_concurrent = 5;

/// Queues the partition for `target`. A move already under way keeps its original replicas, and
/// drops those of its new copies that are neither wanted nor counted on.
void claim_for_move(PartitionState& partition, JobId job, const BrokerList& target);

/// The brokers that starting the queued move would add.
BrokerList copies_to_start(const PartitionState& partition);
void start_move(PartitionState& partition);

/// The replicas that must be in sync before the move ends.
BrokerList awaited_replicas(const Reassignment& move, MoveEnding ending);

/// Ends a started move if every new replica is in sync, and the target either meets its min ISR or
/// is no worse off than now. True if it did.
bool finish_move(PartitionState& partition, const Brokers& brokers,
                 std::int32_t configured_min_isr);

}  // namespace regent
