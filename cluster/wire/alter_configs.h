#pragma once

#include "cluster/wire/describe_configs.h"
#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api alter_configs_api{.key = ApiKey::alter_configs,
                                       .name = "AlterConfigs",
                                       .min_version = 0,
                                       .max_version = 2,
                                       .first_flexible = 2};

struct AlteredResource {
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  ResourceType type = ResourceType::unknown;
  std::string name;
  static void fields(auto& self, auto& io) {
    io(self.error, self.error_message, self.type, self.name);
  }
};

struct AlterConfigsResponse {
  static constexpr Api api = alter_configs_api;

  std::int32_t throttle_time_ms = 0;
  std::vector<AlteredResource> resources;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.resources); }
};

/// Replaces every override of each resource.
struct AlterConfigsRequest {
  static constexpr Api api = alter_configs_api;
  using Response = AlterConfigsResponse;
  struct Resource {
    ResourceType type = ResourceType::unknown;
    std::string name;
    std::vector<ConfigValue> configs;
    static void fields(auto& self, auto& io) { io(self.type, self.name, self.configs); }
  };

  std::vector<Resource> resources;
  bool validate_only = false;
  static void fields(auto& self, auto& io) { io(self.resources, self.validate_only); }
};

}  // namespace regent::wire
