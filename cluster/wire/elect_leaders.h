#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api elect_leaders_api{.key = ApiKey::elect_leaders,
                                       .name = "ElectLeaders",
                                       .min_version = 0,
                                       .max_version = 2,
                                       .first_flexible = 2};

enum class ElectionKind : std::int8_t { preferred = 0, unclean = 1 };

struct ElectLeadersResponse {
  static constexpr Api api = elect_leaders_api;
  using Topic = ByTopic<PartitionOutcome>;

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms);
    io.since(1, self.error);
    io(self.topics);
  }
};

struct ElectLeadersRequest {
  static constexpr Api api = elect_leaders_api;
  using Response = ElectLeadersResponse;

  ElectionKind kind = ElectionKind::preferred;
  std::optional<PartitionsByTopic> topics;  ///< None means all.
  std::int32_t timeout_ms = 0;
  static void fields(auto& self, auto& io) {
    io.since(1, self.kind);
    io(self.topics, self.timeout_ms);
  }
};

}  // namespace regent::wire
