#pragma once

// Brings partitions into line with the current brokers and configuration. It depends only on the
// present state, so it is safe to run at any time and to repeat.

#include "cluster/controller/draft.h"

namespace regent {

/// Applies the min ISR, elects if need be, and ends a move that is ready.
void settle_partition(Draft& draft, const Topic& topic, PartitionIndex index,
                      const TopicPolicy& policy, const Cause& cause);
void settle_partition(Draft& draft, const PartitionKey& partition, const Cause& cause);
void settle_topic(Draft& draft, const Topic& topic, const Cause& cause);
void settle_all(Draft& draft, const Cause& cause);
/// Only the partitions with a replica on `broker`.
void settle_broker(Draft& draft, BrokerId broker, const Cause& cause);

/// Hands the partition to its preferred replica if that can take it. True if it did.
bool elect_preferred(Draft& draft, const Topic& topic, PartitionIndex index, const Cause& cause);

}  // namespace regent
