#pragma once

#include "cluster/wire/metadata.h"
#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api describe_cluster_api{.key = ApiKey::describe_cluster,
                                          .name = "DescribeCluster",
                                          .min_version = 0,
                                          .max_version = 2,
                                          .first_flexible = 0};

enum class EndpointType : std::int8_t { brokers = 1, controllers = 2 };

struct DescribeClusterResponse {
  static constexpr Api api = describe_cluster_api;
  struct Broker {
    BrokerId id{};
    std::string host;
    std::int32_t port = 0;
    std::optional<std::string> rack;
    bool is_fenced = false;  ///< Registered, but down.
    static void fields(auto& self, auto& io) {
      io(self.id, self.host, self.port, self.rack);
      io.since(2, self.is_fenced);
    }
  };

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  EndpointType endpoint_type = EndpointType::brokers;
  std::string cluster_id;
  std::optional<BrokerId> controller;
  std::vector<Broker> brokers;
  std::int32_t authorized_operations = operations_not_reported;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error, self.error_message);
    io.since(1, self.endpoint_type);
    io(self.cluster_id, self.controller, self.brokers, self.authorized_operations);
  }
};

struct DescribeClusterRequest {
  static constexpr Api api = describe_cluster_api;
  using Response = DescribeClusterResponse;

  bool include_authorized_operations = false;
  EndpointType endpoint_type = EndpointType::brokers;
  bool include_fenced = false;
  static void fields(auto& self, auto& io) {
    io(self.include_authorized_operations);
    io.since(1, self.endpoint_type);
    io.since(2, self.include_fenced);
  }
};

}  // namespace regent::wire
