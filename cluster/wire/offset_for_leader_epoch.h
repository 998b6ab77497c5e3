#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api offset_for_leader_epoch_api{.key = ApiKey::offset_for_leader_epoch,
                                                 .name = "OffsetForLeaderEpoch",
                                                 .min_version = 2,
                                                 .max_version = 4,
                                                 .first_flexible = 4};

struct OffsetForLeaderEpochResponse {
  static constexpr Api api = offset_for_leader_epoch_api;
  struct Partition {
    KafkaError error = KafkaError::none;
    PartitionIndex index = 0;
    std::optional<LeaderEpoch> leader_epoch;
    Offset end_offset = -1;
    static void fields(auto& self, auto& io) {
      io(self.error, self.index, self.leader_epoch, self.end_offset);
    }
  };
  using Topic = ByTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.topics); }
};

struct OffsetForLeaderEpochRequest {
  static constexpr Api api = offset_for_leader_epoch_api;
  using Response = OffsetForLeaderEpochResponse;
  struct Partition {
    PartitionIndex index = 0;
    std::optional<LeaderEpoch> current_leader_epoch;
    LeaderEpoch leader_epoch{};  ///< The epoch whose end offset is asked for.
    static void fields(auto& self, auto& io) {
      io(self.index, self.current_leader_epoch, self.leader_epoch);
    }
  };
  using Topic = ByTopic<Partition>;

  std::int32_t replica_id = debugging_replica_id;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io.since(3, self.replica_id);
    io(self.topics);
  }
};

}  // namespace regent::wire
