#pragma once

// Finding what a request names, with an error that helps when it is not there.

#include "cluster/base/result.h"
#include "cluster/model/metadata.h"

namespace regent {

Result<const Topic*> find_topic(const Metadata& metadata, std::string_view name);
/// Yields the partition's topic.
Result<const Topic*> find_partition(const Metadata& metadata, const TopicPartition& partition);
Result<const BrokerRecord*> find_broker(const Metadata& metadata, BrokerId id);
/// Checks that the list is not empty, names no broker twice, and names only known brokers.
Status check_replicas(const Metadata& metadata, const TopicPartition& partition,
                      const BrokerList& replicas);

/// Refuses new replicas on a cordoned broker. Every broker must be known.
Status check_not_cordoned(const Metadata& metadata, const TopicPartition& partition,
                          const BrokerList& added);
Error cordoned_target(const TopicPartition& partition, BrokerId broker);

/// The brokers that can follow and are not cordoned, leaving out drained ones if `factor` can be
/// met without them.
BrokerList brokers_for_new_replicas(const Metadata& metadata, std::int32_t factor);

/// Like brokers_for_new_replicas(), but adds unavailable brokers if there are too few: a replica
/// that is filled late is better than a topic that is short of replicas for good.
BrokerList brokers_for_new_partitions(const Metadata& metadata, std::int32_t factor);

/// Whether a topic may be given this name.
Status check_new_name(const Metadata& metadata, const std::string& name);

/// Every broker holds all the metadata, and a new session is sent it in one frame.
inline constexpr std::int64_t most_partitions = 500'000;

}  // namespace regent
