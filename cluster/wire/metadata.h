#pragma once

#include <limits>

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api metadata_api{.key = ApiKey::metadata,
                                  .name = "Metadata",
                                  .min_version = 0,
                                  .max_version = 12,
                                  .first_flexible = 9};

inline constexpr std::int32_t operations_not_reported = std::numeric_limits<std::int32_t>::min();

struct MetadataResponse {
  static constexpr Api api = metadata_api;
  struct Partition {
    KafkaError error = KafkaError::none;
    PartitionIndex index = 0;
    std::optional<BrokerId> leader;
    std::optional<LeaderEpoch> leader_epoch;
    BrokerList replicas;
    BrokerList isr;
    BrokerList offline_replicas;
    static void fields(auto& self, auto& io) {
      io(self.error, self.index, self.leader);
      io.since(7, self.leader_epoch);
      io(self.replicas, self.isr);
      io.since(5, self.offline_replicas);
    }
  };
  struct Topic {
    KafkaError error = KafkaError::none;
    std::optional<std::string> name;  ///< None for an unknown id.
    TopicId id;
    bool is_internal = false;
    std::vector<Partition> partitions;
    std::int32_t authorized_operations = operations_not_reported;
    static void fields(auto& self, auto& io) {
      io(self.error);
      io.nullable_since(12, self.name);
      io.since(10, self.id);
      io.since(1, self.is_internal);
      io(self.partitions);
      io.since(8, self.authorized_operations);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Node> brokers;
  std::optional<std::string> cluster_id;
  std::optional<BrokerId> controller;
  std::vector<Topic> topics;
  std::int32_t cluster_authorized_operations = operations_not_reported;
  static void fields(auto& self, auto& io) {
    io.since(3, self.throttle_time_ms);
    io(self.brokers);
    io.since(2, self.cluster_id);
    io.since(1, self.controller);
    io(self.topics);
    io.between(8, 10, self.cluster_authorized_operations);
  }
};

struct MetadataRequest {
  static constexpr Api api = metadata_api;
  using Response = MetadataResponse;
  struct Topic {
    TopicId id;
    std::optional<std::string> name;  ///< None, or empty, when asking by id.
    static void fields(auto& self, auto& io) {
      io.since(10, self.id);
      io(self.name);
    }
  };

  std::optional<std::vector<Topic>> topics;  ///< None means all, in every version.
  bool allow_auto_topic_creation = true;
  bool include_cluster_authorized_operations = false;
  bool include_topic_authorized_operations = false;
  static void fields(auto& self, auto& io) {
    io.nullable_since(1, self.topics);
    io.since(4, self.allow_auto_topic_creation);
    io.between(8, 10, self.include_cluster_authorized_operations);
    io.since(8, self.include_topic_authorized_operations);
  }
};

}  // namespace regent::wire
