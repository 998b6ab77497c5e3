#pragma once

#include <algorithm>

#include "cluster/broker/replication/partition.h"
#include "cluster/broker/replication/throttles.h"

namespace regent {

/// This broker's replicas, as those who read from them and write to them see it.
/// Look a partition up for each use: any change of metadata may remove it.
struct PartitionTable {
  Throttles throttles;
  Watchers watchers;
  ByPartition<Partition> partitions;

  Partition* find(const PartitionKey& key) {
    const auto found = partitions.find(key);
    return found == partitions.end() ? nullptr : &found->second;
  }

  std::vector<const Partition*> in_order(std::optional<TopicId> topic = std::nullopt) const {
    std::vector<const Partition*> all;
    for (const auto& [key, partition] : partitions) {
      if (!topic || key.topic == *topic) all.push_back(&partition);
    }
    std::ranges::sort(all, {}, &Partition::key);
    return all;
  }
};

}  // namespace regent
