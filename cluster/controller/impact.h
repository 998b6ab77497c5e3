#pragma once

#include <functional>

#include "cluster/model/impact.h"
#include "cluster/model/metadata.h"

namespace regent {

/// What the controller's own election code would do if `lost` went down together, now.
/// Unclean election is not counted on: a partition that would need it is listed as offline.
Impact impact_of_losing(const Metadata& metadata, const BrokerList& lost);

/// Edits a copy of a partition's state into what it is once the lost brokers are known to be down.
using FailoverRule = std::function<void(const Topic&, PartitionIndex, PartitionState&)>;

/// The per-partition part of impact_of_losing(), under the given failover rule.
Impact impact_on_partitions(const Metadata& metadata, const BrokerList& lost,
                            const FailoverRule& fail_over);

}  // namespace regent
