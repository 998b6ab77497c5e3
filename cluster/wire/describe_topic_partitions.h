#pragma once

#include "cluster/wire/metadata.h"
#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api describe_topic_partitions_api{.key = ApiKey::describe_topic_partitions,
                                                   .name = "DescribeTopicPartitions",
                                                   .min_version = 0,
                                                   .max_version = 0,
                                                   .first_flexible = 0};

/// Where a page starts. It travels behind a byte that says whether there is one.
struct PageCursor {
  struct Place {
    std::string topic;
    PartitionIndex index = 0;
    static void fields(auto& self, auto& io) { io(self.topic, self.index); }
  };

  std::int8_t presence = -1;
  Place place;

  static PageCursor at(std::string topic, PartitionIndex index) {
    return {1, {std::move(topic), index}};
  }
  bool is_set() const { return presence >= 0; }
  static void visit(auto& self, auto& io) {
    io(self.presence);
    if (self.is_set()) io(self.place);
  }
};

struct DescribeTopicPartitionsResponse {
  static constexpr Api api = describe_topic_partitions_api;
  struct Partition {
    KafkaError error = KafkaError::none;
    PartitionIndex index = 0;
    std::optional<BrokerId> leader;
    std::optional<LeaderEpoch> leader_epoch;
    BrokerList replicas;
    BrokerList isr;
    std::optional<BrokerList> elr;  ///< Nullable, yet the Java client fails on null.
    std::optional<BrokerList> last_known_elr;
    BrokerList offline_replicas;
    static void fields(auto& self, auto& io) {
      io(self.error, self.index, self.leader, self.leader_epoch, self.replicas, self.isr, self.elr,
         self.last_known_elr, self.offline_replicas);
    }
  };
  struct Topic {
    KafkaError error = KafkaError::none;
    std::optional<std::string> name;
    TopicId id;
    bool is_internal = false;
    std::vector<Partition> partitions;
    std::int32_t authorized_operations = operations_not_reported;
    static void fields(auto& self, auto& io) {
      io(self.error, self.name, self.id, self.is_internal, self.partitions,
         self.authorized_operations);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  PageCursor next;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.topics);
    PageCursor::visit(self.next, io);
  }
};

struct DescribeTopicPartitionsRequest {
  static constexpr Api api = describe_topic_partitions_api;
  using Response = DescribeTopicPartitionsResponse;
  struct Topic {
    std::string name;
    static void fields(auto& self, auto& io) { io(self.name); }
  };

  std::vector<Topic> topics;  ///< Empty means all.
  std::int32_t partition_limit = 2000;
  PageCursor cursor;
  static void fields(auto& self, auto& io) {
    io(self.topics, self.partition_limit);
    PageCursor::visit(self.cursor, io);
  }
};

}  // namespace regent::wire
