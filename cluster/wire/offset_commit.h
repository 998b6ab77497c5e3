#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api offset_commit_api{.key = ApiKey::offset_commit,
                                       .name = "OffsetCommit",
                                       .min_version = 2,
                                       .max_version = 8,
                                       .first_flexible = 8};

struct OffsetCommitResponse {
  static constexpr Api api = offset_commit_api;
  struct Partition {
    PartitionIndex index = 0;
    KafkaError error = KafkaError::none;
    static void fields(auto& self, auto& io) { io(self.index, self.error); }
  };
  using Topic = ByTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io.since(3, self.throttle_time_ms);
    io(self.topics);
  }
};

struct OffsetCommitRequest {
  static constexpr Api api = offset_commit_api;
  using Response = OffsetCommitResponse;
  struct Partition {
    PartitionIndex index = 0;
    Offset offset = 0;
    std::optional<LeaderEpoch> leader_epoch;
    std::optional<std::string> metadata;
    static void fields(auto& self, auto& io) {
      io(self.index, self.offset);
      io.since(6, self.leader_epoch);
      io(self.metadata);
    }
  };
  using Topic = ByTopic<Partition>;

  std::string group;
  std::int32_t generation = -1;
  std::string member_id;
  std::optional<std::string> instance_id;
  std::int64_t retention_time_ms = -1;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io(self.group, self.generation, self.member_id);
    io.since(7, self.instance_id);
    io.between(2, 4, self.retention_time_ms);
    io(self.topics);
  }
};

}  // namespace regent::wire
