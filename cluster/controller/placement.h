#pragma once

#include <map>
#include <vector>

#include "cluster/model/metadata.h"

namespace regent {

/// Where a cluster's replicas are, or will be once their moves have ended.
struct PlacementCounts {
  explicit PlacementCounts(const Metadata& metadata);
  /// A negative `times` takes the partition out again.
  void count(const PartitionState& state, int times);

  std::int64_t partitions = 0;
  std::map<BrokerId, int> replicas;
  std::map<BrokerId, int> preferred_leaders;
  /// How often the two brokers are the first and second replica.
  std::map<std::pair<BrokerId, BrokerId>, int> successions;
};

/// Replica lists for `count` more partitions of `topic`, which need not exist yet. Each is spread
/// over racks as evenly as their sizes allow; then the topic is even over `brokers`, then broker
/// totals, then preferred leaders. Deterministic. Needs 1 <= factor <= brokers.size().
std::vector<BrokerList> place_partitions(const Metadata& metadata, std::string_view topic,
                                         const BrokerList& brokers, std::int32_t count,
                                         std::int32_t factor);
/// The same, for a caller that keeps the counts, which saves a walk of every partition.
std::vector<BrokerList> place_partitions(const Metadata& metadata, const PlacementCounts& counts,
                                         std::string_view topic, const BrokerList& brokers,
                                         std::int32_t count, std::int32_t factor);

}  // namespace regent
