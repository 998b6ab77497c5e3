#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api alter_partition_reassignments_api{.key = ApiKey::alter_partition_reassignments,
                                                       .name = "AlterPartitionReassignments",
                                                       .min_version = 0,
                                                       .max_version = 1,
                                                       .first_flexible = 0};

struct AlterPartitionReassignmentsResponse {
  static constexpr Api api = alter_partition_reassignments_api;
  using Topic = ByTopic<PartitionOutcome>;

  std::int32_t throttle_time_ms = 0;
  bool allow_replication_factor_change = true;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms);
    io.since(1, self.allow_replication_factor_change);
    io(self.error, self.error_message, self.topics);
  }
};

struct AlterPartitionReassignmentsRequest {
  static constexpr Api api = alter_partition_reassignments_api;
  using Response = AlterPartitionReassignmentsResponse;
  struct Partition {
    PartitionIndex index = 0;
    std::optional<BrokerList> replicas;  ///< None cancels.
    static void fields(auto& self, auto& io) { io(self.index, self.replicas); }
  };
  using Topic = ByTopic<Partition>;

  std::int32_t timeout_ms = 0;
  bool allow_replication_factor_change = true;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io(self.timeout_ms);
    io.since(1, self.allow_replication_factor_change);
    io(self.topics);
  }
};

}  // namespace regent::wire
