#pragma once

#include "cluster/wire/alter_configs.h"
#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api incremental_alter_configs_api{.key = ApiKey::incremental_alter_configs,
                                                   .name = "IncrementalAlterConfigs",
                                                   .min_version = 0,
                                                   .max_version = 1,
                                                   .first_flexible = 1};

enum class ConfigOperation : std::int8_t { set = 0, remove = 1, append = 2, subtract = 3 };

struct IncrementalAlterConfigsResponse {
  static constexpr Api api = incremental_alter_configs_api;

  std::int32_t throttle_time_ms = 0;
  std::vector<AlteredResource> resources;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.resources); }
};

struct IncrementalAlterConfigsRequest {
  static constexpr Api api = incremental_alter_configs_api;
  using Response = IncrementalAlterConfigsResponse;
  struct Config {
    std::string name;
    ConfigOperation operation = ConfigOperation::set;
    std::optional<std::string> value;
    static void fields(auto& self, auto& io) { io(self.name, self.operation, self.value); }
  };
  struct Resource {
    ResourceType type = ResourceType::unknown;
    std::string name;
    std::vector<Config> configs;
    static void fields(auto& self, auto& io) { io(self.type, self.name, self.configs); }
  };

  std::vector<Resource> resources;
  bool validate_only = false;
  static void fields(auto& self, auto& io) { io(self.resources, self.validate_only); }
};

}  // namespace regent::wire
