#pragma once

// Counts for the metrics. Each function takes linear time and copies nothing that it counts.

#include "cluster/broker/groups/coordinator.h"
#include "cluster/broker/measuring/watermark_poll.h"
#include "cluster/model/cluster_tally.h"
#include "cluster/model/measurements.h"

namespace regent {

ReplicaTally tally_replicas(const PartitionTable& table, BrokerId self);
std::int64_t count_out_of_sync(const PartitionTable& table, BrokerId self);

bool holds_offsets(GroupCoordinator& coordinator);
GroupLags tally_groups(GroupCoordinator& coordinator, const Metadata& metadata,
                       const KnownWatermarks& watermarks);

}  // namespace regent
