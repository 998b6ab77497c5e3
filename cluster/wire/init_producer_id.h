#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api init_producer_id_api{.key = ApiKey::init_producer_id,
                                          .name = "InitProducerId",
                                          .min_version = 0,
                                          .max_version = 4,
                                          .first_flexible = 2};

struct InitProducerIdResponse {
  static constexpr Api api = init_producer_id_api;

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = 0;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error, self.producer_id, self.producer_epoch);
  }
};

struct InitProducerIdRequest {
  static constexpr Api api = init_producer_id_api;
  using Response = InitProducerIdResponse;

  std::optional<std::string> transactional_id;
  std::int32_t transaction_timeout_ms = 0;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = -1;
  static void fields(auto& self, auto& io) {
    io(self.transactional_id, self.transaction_timeout_ms);
    io.since(3, self.producer_id, self.producer_epoch);
  }
};

}  // namespace regent::wire
