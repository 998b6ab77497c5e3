#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api join_group_api{.key = ApiKey::join_group,
                                    .name = "JoinGroup",
                                    .min_version = 0,
                                    .max_version = 9,
                                    .first_flexible = 6};

struct JoinGroupResponse {
  static constexpr Api api = join_group_api;
  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    ByteView metadata;
    static void fields(auto& self, auto& io) {
      io(self.id);
      io.since(5, self.instance_id);
      io(self.metadata);
    }
  };

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::int32_t generation = -1;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol;
  std::string leader;
  bool skip_assignment = false;
  std::string member_id;
  std::vector<Member> members;  ///< Only for the leader.
  static void fields(auto& self, auto& io) {
    io.since(2, self.throttle_time_ms);
    io(self.error, self.generation);
    io.since(7, self.protocol_type);
    io.nullable_since(7, self.protocol);
    io(self.leader);
    io.since(9, self.skip_assignment);
    io(self.member_id, self.members);
  }
};

struct JoinGroupRequest {
  static constexpr Api api = join_group_api;
  using Response = JoinGroupResponse;
  struct Protocol {
    std::string name;
    ByteView metadata;
    static void fields(auto& self, auto& io) { io(self.name, self.metadata); }
  };

  std::string group;
  std::int32_t session_timeout_ms = 0;
  std::int32_t rebalance_timeout_ms = -1;
  std::string member_id;
  std::optional<std::string> instance_id;
  std::string protocol_type;
  std::vector<Protocol> protocols;
  std::optional<std::string> reason;
  static void fields(auto& self, auto& io) {
    io(self.group, self.session_timeout_ms);
    io.since(1, self.rebalance_timeout_ms);
    io(self.member_id);
    io.since(5, self.instance_id);
    io(self.protocol_type, self.protocols);
    io.since(8, self.reason);
  }
};

}  // namespace regent::wire
