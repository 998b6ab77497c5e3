#pragma once

#include "cluster/wire/offset_commit.h"
#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api offset_delete_api{.key = ApiKey::offset_delete,
                                       .name = "OffsetDelete",
                                       .min_version = 0,
                                       .max_version = 0,
                                       .first_flexible = 1};

struct OffsetDeleteResponse {
  static constexpr Api api = offset_delete_api;
  using Topic = OffsetCommitResponse::Topic;

  KafkaError error = KafkaError::none;
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) { io(self.error, self.throttle_time_ms, self.topics); }
};

struct OffsetDeleteRequest {
  static constexpr Api api = offset_delete_api;
  using Response = OffsetDeleteResponse;

  std::string group;
  PartitionsByTopic topics;
  static void fields(auto& self, auto& io) { io(self.group, self.topics); }
};

}  // namespace regent::wire
