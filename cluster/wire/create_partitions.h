#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api create_partitions_api{.key = ApiKey::create_partitions,
                                           .name = "CreatePartitions",
                                           .min_version = 0,
                                           .max_version = 3,
                                           .first_flexible = 2};

struct CreatePartitionsResponse {
  static constexpr Api api = create_partitions_api;
  struct Topic {
    std::string name;
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    static void fields(auto& self, auto& io) { io(self.name, self.error, self.error_message); }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.topics); }
};

struct CreatePartitionsRequest {
  static constexpr Api api = create_partitions_api;
  using Response = CreatePartitionsResponse;
  struct Placement {
    BrokerList replicas;
    static void fields(auto& self, auto& io) { io(self.replicas); }
  };
  struct Topic {
    std::string name;
    std::int32_t partitions = 0;                       ///< The new total.
    std::optional<std::vector<Placement>> assignment;  ///< Of the new partitions.
    static void fields(auto& self, auto& io) { io(self.name, self.partitions, self.assignment); }
  };

  std::vector<Topic> topics;
  std::int32_t timeout_ms = 0;
  bool validate_only = false;
  static void fields(auto& self, auto& io) { io(self.topics, self.timeout_ms, self.validate_only); }
};

}  // namespace regent::wire
