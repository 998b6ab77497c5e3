#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api sync_group_api{.key = ApiKey::sync_group,
                                    .name = "SyncGroup",
                                    .min_version = 0,
                                    .max_version = 5,
                                    .first_flexible = 4};

struct SyncGroupResponse {
  static constexpr Api api = sync_group_api;

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol;
  ByteView assignment;
  static void fields(auto& self, auto& io) {
    io.since(1, self.throttle_time_ms);
    io(self.error);
    io.since(5, self.protocol_type, self.protocol);
    io(self.assignment);
  }
};

struct SyncGroupRequest {
  static constexpr Api api = sync_group_api;
  using Response = SyncGroupResponse;
  struct Assignment {
    std::string member_id;
    ByteView assignment;
    static void fields(auto& self, auto& io) { io(self.member_id, self.assignment); }
  };

  std::string group;
  std::int32_t generation = -1;
  std::string member_id;
  std::optional<std::string> instance_id;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol;
  std::vector<Assignment> assignments;
  static void fields(auto& self, auto& io) {
    io(self.group, self.generation, self.member_id);
    io.since(3, self.instance_id);
    io.since(5, self.protocol_type, self.protocol);
    io(self.assignments);
  }
};

}  // namespace regent::wire
