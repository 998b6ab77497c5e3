#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api api_versions_api{.key = ApiKey::api_versions,
                                      .name = "ApiVersions",
                                      .min_version = 0,
                                      .max_version = 4,
                                      .first_flexible = 3};

/// librdkafka 2.0 skips one byte too few of each tag. It copes with all three together, as Kafka
/// sends them, since each ends or starts with a zero.
struct ApiVersionsResponse {
  static constexpr Api api = api_versions_api;
  struct Range {
    ApiKey key{};
    Version min_version = 0;
    Version max_version = 0;
    static void fields(auto& self, auto& io) { io(self.key, self.min_version, self.max_version); }
  };

  struct SupportedFeature {
    std::string name;
    std::int16_t min_level = 0;
    std::int16_t max_level = 0;
    static void fields(auto& self, auto& io) { io(self.name, self.min_level, self.max_level); }
  };
  struct FinalizedFeature {
    std::string name;
    std::int16_t level = 0;
    std::int16_t min_level = 0;
    static void fields(auto& self, auto& io) { io(self.name, self.level, self.min_level); }
  };

  KafkaError error = KafkaError::none;
  std::vector<Range> apis;
  std::int32_t throttle_time_ms = 0;
  std::vector<SupportedFeature> supported_features;
  std::optional<std::int64_t> finalized_epoch;
  std::vector<FinalizedFeature> finalized_features;
  static void fields(auto& self, auto& io) {
    io(self.error, self.apis);
    io.since(1, self.throttle_time_ms);
  }
  static void tags(auto& self, auto& io) {
    io(0, 3, self.supported_features);
    io(1, 3, self.finalized_epoch);
    io(2, 3, self.finalized_features);
  }
};

struct ApiVersionsRequest {
  static constexpr Api api = api_versions_api;
  using Response = ApiVersionsResponse;

  std::string client_software_name;
  std::string client_software_version;
  static void fields(auto& self, auto& io) {
    io.since(3, self.client_software_name, self.client_software_version);
  }
};

}  // namespace regent::wire
