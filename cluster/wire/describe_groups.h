#pragma once

#include "cluster/wire/metadata.h"
#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api describe_groups_api{.key = ApiKey::describe_groups,
                                         .name = "DescribeGroups",
                                         .min_version = 0,
                                         .max_version = 5,
                                         .first_flexible = 5};

struct DescribeGroupsResponse {
  static constexpr Api api = describe_groups_api;
  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    std::string client_id;
    std::string client_host;
    // Laid out as bytes are, but owned, so that a client can keep them.
    std::vector<char> metadata;
    std::vector<char> assignment;
    static void fields(auto& self, auto& io) {
      io(self.id);
      io.since(4, self.instance_id);
      io(self.client_id, self.client_host, self.metadata, self.assignment);
    }
  };
  struct Group {
    KafkaError error = KafkaError::none;
    std::string name;
    std::string state;  ///< "Dead" for one that does not exist.
    std::string protocol_type;
    std::string protocol;
    std::vector<Member> members;
    std::int32_t authorized_operations = operations_not_reported;
    static void fields(auto& self, auto& io) {
      io(self.error, self.name, self.state, self.protocol_type, self.protocol, self.members);
      io.since(3, self.authorized_operations);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Group> groups;
  static void fields(auto& self, auto& io) {
    io.since(1, self.throttle_time_ms);
    io(self.groups);
  }
};

struct DescribeGroupsRequest {
  static constexpr Api api = describe_groups_api;
  using Response = DescribeGroupsResponse;

  std::vector<std::string> groups;
  bool include_authorized_operations = false;
  static void fields(auto& self, auto& io) {
    io(self.groups);
    io.since(3, self.include_authorized_operations);
  }
};

}  // namespace regent::wire
