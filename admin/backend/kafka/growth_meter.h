#pragma once

#include <deque>

#include "admin/snapshot/snapshot.h"

namespace regent {

/// Kafka tells no rates, so those of the partitions that are moving come from successive sizes.
class GrowthMeter {
 public:
  /// Two readings closer than this say too little.
  static constexpr Duration shortest_span = 1s;

  /// Notes the sizes in `snapshot`, and fills in the bytes_per_second of the replicas that an
  /// earlier reading had too. False if a partition is moving and no reading was early enough.
  bool measure(Snapshot& snapshot, Instant now);

 private:
  /// A copy that becomes the leader grows at another rate, so the role is part of the key.
  using Key = std::tuple<TopicPartition, BrokerId, bool>;
  struct Reading {
    Instant time;
    std::map<Key, std::int64_t> sizes;
  };

  std::deque<Reading> readings_;
};

}  // namespace regent
