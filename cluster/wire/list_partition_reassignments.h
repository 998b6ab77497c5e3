#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api list_partition_reassignments_api{.key = ApiKey::list_partition_reassignments,
                                                      .name = "ListPartitionReassignments",
                                                      .min_version = 0,
                                                      .max_version = 0,
                                                      .first_flexible = 0};

struct ListPartitionReassignmentsResponse {
  static constexpr Api api = list_partition_reassignments_api;
  struct Partition {
    PartitionIndex index = 0;
    BrokerList replicas;
    BrokerList adding;
    BrokerList removing;
    static void fields(auto& self, auto& io) {
      io(self.index, self.replicas, self.adding, self.removing);
    }
  };
  using Topic = ByTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error, self.error_message, self.topics);
  }
};

struct ListPartitionReassignmentsRequest {
  static constexpr Api api = list_partition_reassignments_api;
  using Response = ListPartitionReassignmentsResponse;

  std::int32_t timeout_ms = 0;
  std::optional<PartitionsByTopic> topics;  ///< None means all.
  static void fields(auto& self, auto& io) { io(self.timeout_ms, self.topics); }
};

}  // namespace regent::wire
