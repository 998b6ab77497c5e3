#pragma once

#include "cluster/wire/metadata.h"

namespace regent::wire {

/// Describes the groups of the KIP-848 protocol, which DescribeGroups does not see. The tools send
/// it to Apache Kafka; Regent does not serve it.
inline constexpr Api consumer_group_describe_api{.key = ApiKey::consumer_group_describe,
                                                 .name = "ConsumerGroupDescribe",
                                                 .min_version = 0,
                                                 .max_version = 1,
                                                 .first_flexible = 0};

struct ConsumerGroupDescribeResponse {
  static constexpr Api api = consumer_group_describe_api;
  struct Topic {
    TopicId id;
    std::string name;
    std::vector<PartitionIndex> partitions;
    static void fields(auto& self, auto& io) { io(self.id, self.name, self.partitions); }
  };
  struct Assignment {
    std::vector<Topic> topics;
    static void fields(auto& self, auto& io) { io(self.topics); }
  };
  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    std::optional<std::string> rack;
    std::int32_t epoch = 0;
    std::string client_id;
    std::string client_host;
    std::vector<std::string> subscribed_topics;
    std::optional<std::string> subscribed_pattern;
    Assignment assignment;
    Assignment target;
    std::int8_t type = -1;
    static void fields(auto& self, auto& io) {
      io(self.id, self.instance_id, self.rack, self.epoch, self.client_id, self.client_host,
         self.subscribed_topics, self.subscribed_pattern, self.assignment, self.target);
      io.since(1, self.type);
    }
  };
  struct Group {
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    std::string name;
    std::string state;
    std::int32_t epoch = 0;
    std::int32_t assignment_epoch = 0;
    std::string assignor;
    std::vector<Member> members;
    std::int32_t authorized_operations = operations_not_reported;
    static void fields(auto& self, auto& io) {
      io(self.error, self.error_message, self.name, self.state, self.epoch, self.assignment_epoch,
         self.assignor, self.members, self.authorized_operations);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Group> groups;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.groups); }
};

struct ConsumerGroupDescribeRequest {
  static constexpr Api api = consumer_group_describe_api;
  using Response = ConsumerGroupDescribeResponse;

  std::vector<std::string> groups;
  bool include_authorized_operations = false;
  static void fields(auto& self, auto& io) { io(self.groups, self.include_authorized_operations); }
};

}  // namespace regent::wire
