#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api delete_groups_api{.key = ApiKey::delete_groups,
                                       .name = "DeleteGroups",
                                       .min_version = 0,
                                       .max_version = 2,
                                       .first_flexible = 2};

struct DeleteGroupsResponse {
  static constexpr Api api = delete_groups_api;
  struct Group {
    std::string name;
    KafkaError error = KafkaError::none;
    static void fields(auto& self, auto& io) { io(self.name, self.error); }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Group> groups;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.groups); }
};

struct DeleteGroupsRequest {
  static constexpr Api api = delete_groups_api;
  using Response = DeleteGroupsResponse;

  std::vector<std::string> groups;
  static void fields(auto& self, auto& io) { io(self.groups); }
};

}  // namespace regent::wire
