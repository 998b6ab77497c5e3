#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api unregister_broker_api{.key = ApiKey::unregister_broker,
                                           .name = "UnregisterBroker",
                                           .min_version = 0,
                                           .max_version = 0,
                                           .first_flexible = 0};

struct UnregisterBrokerResponse {
  static constexpr Api api = unregister_broker_api;

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error, self.error_message);
  }
};

struct UnregisterBrokerRequest {
  static constexpr Api api = unregister_broker_api;
  using Response = UnregisterBrokerResponse;

  BrokerId broker{};
  static void fields(auto& self, auto& io) { io(self.broker); }
};

}  // namespace regent::wire
