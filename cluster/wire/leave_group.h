#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api leave_group_api{.key = ApiKey::leave_group,
                                     .name = "LeaveGroup",
                                     .min_version = 0,
                                     .max_version = 5,
                                     .first_flexible = 4};

struct LeaveGroupResponse {
  static constexpr Api api = leave_group_api;
  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    KafkaError error = KafkaError::none;
    static void fields(auto& self, auto& io) { io(self.id, self.instance_id, self.error); }
  };

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::vector<Member> members;
  static void fields(auto& self, auto& io) {
    io.since(1, self.throttle_time_ms);
    io(self.error);
    io.since(3, self.members);
  }
};

struct LeaveGroupRequest {
  static constexpr Api api = leave_group_api;
  using Response = LeaveGroupResponse;
  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    std::optional<std::string> reason;
    static void fields(auto& self, auto& io) {
      io(self.id, self.instance_id);
      io.since(5, self.reason);
    }
  };

  std::string group;
  std::string member_id;        ///< Up to version 2.
  std::vector<Member> members;  ///< From version 3.
  static void fields(auto& self, auto& io) {
    io(self.group);
    io.between(0, 2, self.member_id);
    io.since(3, self.members);
  }
};

}  // namespace regent::wire
