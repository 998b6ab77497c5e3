#pragma once

#include <unordered_map>

#include "cluster/base/ids.h"

namespace regent {

struct PartitionHash {
  /// A topic's partitions tend to be looked up in turn, so they get neighbouring buckets.
  std::size_t operator()(const PartitionKey& key) const noexcept {
    return (key.topic.high ^ key.topic.low) + key.index;
  }
};

/// A hash map, because with many thousands of partitions every level of a tree is a cache miss.
template <class Value>
using ByPartition = std::unordered_map<PartitionKey, Value, PartitionHash>;

}  // namespace regent
