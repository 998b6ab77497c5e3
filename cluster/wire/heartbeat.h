#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api heartbeat_api{.key = ApiKey::heartbeat,
                                   .name = "Heartbeat",
                                   .min_version = 0,
                                   .max_version = 4,
                                   .first_flexible = 4};

struct HeartbeatResponse {
  static constexpr Api api = heartbeat_api;

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  static void fields(auto& self, auto& io) {
    io.since(1, self.throttle_time_ms);
    io(self.error);
  }
};

struct HeartbeatRequest {
  static constexpr Api api = heartbeat_api;
  using Response = HeartbeatResponse;

  std::string group;
  std::int32_t generation = -1;
  std::string member_id;
  std::optional<std::string> instance_id;
  static void fields(auto& self, auto& io) {
    io(self.group, self.generation, self.member_id);
    io.since(3, self.instance_id);
  }
};

}  // namespace regent::wire
