#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api list_groups_api{.key = ApiKey::list_groups,
                                     .name = "ListGroups",
                                     .min_version = 0,
                                     .max_version = 5,
                                     .first_flexible = 3};

struct ListGroupsResponse {
  static constexpr Api api = list_groups_api;
  struct Group {
    std::string name;
    std::string protocol_type;
    std::string state;
    std::string type;
    static void fields(auto& self, auto& io) {
      io(self.name, self.protocol_type);
      io.since(4, self.state);
      io.since(5, self.type);
    }
  };

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::vector<Group> groups;
  static void fields(auto& self, auto& io) {
    io.since(1, self.throttle_time_ms);
    io(self.error, self.groups);
  }
};

struct ListGroupsRequest {
  static constexpr Api api = list_groups_api;
  using Response = ListGroupsResponse;

  std::vector<std::string> states;  ///< Empty means any.
  std::vector<std::string> types;
  static void fields(auto& self, auto& io) {
    io.since(4, self.states);
    io.since(5, self.types);
  }
};

}  // namespace regent::wire
