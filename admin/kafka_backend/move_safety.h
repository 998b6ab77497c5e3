#pragma once

// Kafka deletes replicas at once when told to, however few complete copies that leaves.

#include "admin/snapshot/snapshot.h"
#include "cluster/base/result.h"

namespace regent {

/// Whether cancelling the partition's move leaves it the complete copies that it must have.
bool can_cancel_kafka_move(const Snapshot& snapshot, const PartitionState& state);

enum class MoveOrdering { direct, after_cancelling };

/// How to give a partition this target without losing a copy that it must have. `unsafe` if there
/// is no such way.
Result<MoveOrdering> order_kafka_move(const Snapshot& snapshot, const Assignment& line);

}  // namespace regent
