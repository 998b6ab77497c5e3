#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api list_offsets_api{.key = ApiKey::list_offsets,
                                      .name = "ListOffsets",
                                      .min_version = 1,
                                      .max_version = 7,
                                      .first_flexible = 6};

/// Timestamps that ask for something other than a time.
inline constexpr std::int64_t latest_timestamp = -1;
inline constexpr std::int64_t earliest_timestamp = -2;
inline constexpr std::int64_t max_timestamp = -3;  ///< From version 7.

struct ListOffsetsResponse {
  static constexpr Api api = list_offsets_api;
  struct Partition {
    PartitionIndex index = 0;
    KafkaError error = KafkaError::none;
    std::int64_t timestamp = -1;
    Offset offset = -1;
    std::optional<LeaderEpoch> leader_epoch;
    static void fields(auto& self, auto& io) {
      io(self.index, self.error, self.timestamp, self.offset);
      io.since(4, self.leader_epoch);
    }
  };
  using Topic = ByTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io.since(2, self.throttle_time_ms);
    io(self.topics);
  }
};

struct ListOffsetsRequest {
  static constexpr Api api = list_offsets_api;
  using Response = ListOffsetsResponse;
  struct Partition {
    PartitionIndex index = 0;
    std::optional<LeaderEpoch> current_leader_epoch;
    std::int64_t timestamp = latest_timestamp;
    static void fields(auto& self, auto& io) {
      io(self.index);
      io.since(4, self.current_leader_epoch);
      io(self.timestamp);
    }
  };
  using Topic = ByTopic<Partition>;

  std::int32_t replica_id = consumer_replica_id;
  IsolationLevel isolation_level = IsolationLevel::read_uncommitted;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io(self.replica_id);
    io.since(2, self.isolation_level);
    io(self.topics);
  }
};

}  // namespace regent::wire
