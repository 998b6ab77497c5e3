#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api create_topics_api{.key = ApiKey::create_topics,
                                       .name = "CreateTopics",
                                       .min_version = 2,
                                       .max_version = 7,
                                       .first_flexible = 5};

struct CreateTopicsResponse {
  static constexpr Api api = create_topics_api;
  struct Config {
    std::string name;
    std::optional<std::string> value;
    bool read_only = false;
    std::int8_t source = -1;
    bool is_sensitive = false;
    static void fields(auto& self, auto& io) {
      io(self.name, self.value, self.read_only, self.source, self.is_sensitive);
    }
  };
  struct Topic {
    std::string name;
    TopicId id;
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    std::int32_t partitions = -1;
    std::int16_t replication_factor = -1;
    std::optional<std::vector<Config>> configs;
    std::optional<KafkaError> configs_error;  ///< Why those three are left out.
    static void fields(auto& self, auto& io) {
      io(self.name);
      io.since(7, self.id);
      io(self.error, self.error_message);
      io.since(5, self.partitions, self.replication_factor, self.configs);
    }
    static void tags(auto& self, auto& io) { io(0, 5, self.configs_error); }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.topics); }
};

struct CreateTopicsRequest {
  static constexpr Api api = create_topics_api;
  using Response = CreateTopicsResponse;
  struct Placement {
    PartitionIndex index = 0;
    BrokerList replicas;
    static void fields(auto& self, auto& io) { io(self.index, self.replicas); }
  };
  struct Topic {
    std::string name;
    std::int32_t partitions = -1;  ///< -1 with an assignment, or from version 4 for the default.
    std::int16_t replication_factor = -1;
    std::vector<Placement> assignment;
    std::vector<ConfigValue> configs;
    static void fields(auto& self, auto& io) {
      io(self.name, self.partitions, self.replication_factor, self.assignment, self.configs);
    }
  };

  std::vector<Topic> topics;
  std::int32_t timeout_ms = 0;
  bool validate_only = false;
  static void fields(auto& self, auto& io) { io(self.topics, self.timeout_ms, self.validate_only); }
};

}  // namespace regent::wire
