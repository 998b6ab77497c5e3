#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api describe_configs_api{.key = ApiKey::describe_configs,
                                          .name = "DescribeConfigs",
                                          .min_version = 1,
                                          .max_version = 4,
                                          .first_flexible = 4};

enum class ResourceType : std::int8_t {
  unknown = 0,
  topic = 2,
  broker = 4,
  broker_logger = 8,
  group = 32
};

struct DescribeConfigsResponse {
  static constexpr Api api = describe_configs_api;
  struct Synonym {
    std::string name;
    std::optional<std::string> value;
    std::int8_t source = -1;
    static void fields(auto& self, auto& io) { io(self.name, self.value, self.source); }
  };
  struct Config {
    std::string name;
    std::optional<std::string> value;
    bool read_only = false;
    std::int8_t source = -1;  ///< 1 topic, 2 broker, 3 cluster, 4 file, 5 default.
    bool is_sensitive = false;
    std::vector<Synonym> synonyms;
    std::int8_t type = 0;  ///< 0 is "unknown".
    std::optional<std::string> documentation;
    static void fields(auto& self, auto& io) {
      io(self.name, self.value, self.read_only, self.source, self.is_sensitive, self.synonyms);
      io.since(3, self.type, self.documentation);
    }
  };
  struct Resource {
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    ResourceType type = ResourceType::unknown;
    std::string name;
    std::vector<Config> configs;
    static void fields(auto& self, auto& io) {
      io(self.error, self.error_message, self.type, self.name, self.configs);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Resource> resources;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.resources); }
};

struct DescribeConfigsRequest {
  static constexpr Api api = describe_configs_api;
  using Response = DescribeConfigsResponse;
  struct Resource {
    ResourceType type = ResourceType::unknown;
    std::string name;  ///< For a broker its id, or empty for the cluster's defaults.
    std::optional<std::vector<std::string>> keys;  ///< None means all.
    static void fields(auto& self, auto& io) { io(self.type, self.name, self.keys); }
  };

  std::vector<Resource> resources;
  bool include_synonyms = false;
  bool include_documentation = false;
  static void fields(auto& self, auto& io) {
    io(self.resources, self.include_synonyms);
    io.since(3, self.include_documentation);
  }
};

}  // namespace regent::wire
