#pragma once

#include <map>

#include "cluster/broker/replication/partition.h"
#include "cluster/broker/replication/throttles.h"

namespace regent {

/// This broker's replicas, as those who read from them and write to them see it.
/// Look a partition up for each use: any change of metadata may remove it.
struct PartitionTable {
  Throttles throttles;
  Watchers watchers;
  std::map<PartitionKey, Partition> partitions;
  bool disk_full = false;

  Partition* find(const PartitionKey& key) {
    const auto found = partitions.find(key);
    return found == partitions.end() ? nullptr : &found->second;
  }
};

}  // namespace regent
