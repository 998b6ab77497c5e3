#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api find_coordinator_api{.key = ApiKey::find_coordinator,
                                          .name = "FindCoordinator",
                                          .min_version = 0,
                                          .max_version = 4,
                                          .first_flexible = 3};

enum class CoordinatorType : std::int8_t { group = 0, transaction = 1 };

struct FindCoordinatorResponse {
  static constexpr Api api = find_coordinator_api;
  struct Coordinator {
    std::string key;
    std::optional<BrokerId> broker;
    std::string host;
    std::int32_t port = -1;
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    static void fields(auto& self, auto& io) {
      io(self.key, self.broker, self.host, self.port, self.error, self.error_message);
    }
  };

  std::int32_t throttle_time_ms = 0;
  Coordinator coordinator;                ///< Up to version 3, and without its key.
  std::vector<Coordinator> coordinators;  ///< From version 4.
  static void fields(auto& self, auto& io) {
    auto& only = self.coordinator;
    io.since(1, self.throttle_time_ms);
    io.between(0, 3, only.error);
    io.between(1, 3, only.error_message);
    io.between(0, 3, only.broker, only.host, only.port);
    io.since(4, self.coordinators);
  }
};

struct FindCoordinatorRequest {
  static constexpr Api api = find_coordinator_api;
  using Response = FindCoordinatorResponse;

  std::string key;  ///< Up to version 3.
  CoordinatorType type = CoordinatorType::group;
  std::vector<std::string> keys;  ///< From version 4.
  static void fields(auto& self, auto& io) {
    io.between(0, 3, self.key);
    io.since(1, self.type);
    io.since(4, self.keys);
  }
};

}  // namespace regent::wire
