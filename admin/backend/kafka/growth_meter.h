#pragma once

#include <deque>

#include "admin/snapshot/snapshot.h"

namespace regent {

/// Estimates copy rates of moving partitions from successive sizes, since Kafka reports none.
class GrowthMeter {
 public:
  /// Readings closer together than this give no usable rate.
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
