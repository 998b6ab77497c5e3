#pragma once

// The requests that manage share groups (KIP-932). The tools send them to Apache Kafka; Regent does
// not serve them.

#include "cluster/wire/consumer_group_describe.h"

namespace regent::wire {

/// Version 0 belonged to the early access of Kafka 4.0, which cannot tell a group's offsets.
inline constexpr Api share_group_describe_api{.key = ApiKey::share_group_describe,
                                              .name = "ShareGroupDescribe",
                                              .min_version = 1,
                                              .max_version = 1,
                                              .first_flexible = 0};

inline constexpr Api describe_share_group_offsets_api{.key = ApiKey::describe_share_group_offsets,
                                                      .name = "DescribeShareGroupOffsets",
                                                      .min_version = 0,
                                                      .max_version = 1,
                                                      .first_flexible = 0};

inline constexpr Api alter_share_group_offsets_api{.key = ApiKey::alter_share_group_offsets,
                                                   .name = "AlterShareGroupOffsets",
                                                   .min_version = 0,
                                                   .max_version = 0,
                                                   .first_flexible = 0};

inline constexpr Api delete_share_group_offsets_api{.key = ApiKey::delete_share_group_offsets,
                                                    .name = "DeleteShareGroupOffsets",
                                                    .min_version = 0,
                                                    .max_version = 0,
                                                    .first_flexible = 0};

struct ShareGroupDescribeResponse {
  static constexpr Api api = share_group_describe_api;
  struct Member {
    std::string id;
    std::optional<std::string> rack;
    std::int32_t epoch = 0;
    std::string client_id;
    std::string client_host;
    std::vector<std::string> subscribed_topics;
    ConsumerGroupDescribeResponse::Assignment assignment;
    static void fields(auto& self, auto& io) {
      io(self.id, self.rack, self.epoch, self.client_id, self.client_host, self.subscribed_topics,
         self.assignment);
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

struct ShareGroupDescribeRequest {
  static constexpr Api api = share_group_describe_api;
  using Response = ShareGroupDescribeResponse;

  std::vector<std::string> groups;
  bool include_authorized_operations = false;
  static void fields(auto& self, auto& io) { io(self.groups, self.include_authorized_operations); }
};

struct DescribeShareGroupOffsetsResponse {
  static constexpr Api api = describe_share_group_offsets_api;
  struct Partition {
    PartitionIndex index = 0;
    Offset start_offset = -1;
    std::optional<LeaderEpoch> leader_epoch;
    std::int64_t lag = -1;
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    static void fields(auto& self, auto& io) {
      io(self.index, self.start_offset, self.leader_epoch);
      io.since(1, self.lag);
      io(self.error, self.error_message);
    }
  };
  struct Topic {
    std::string name;
    TopicId id;
    std::vector<Partition> partitions;
    static void fields(auto& self, auto& io) { io(self.name, self.id, self.partitions); }
  };
  struct Group {
    std::string name;
    std::vector<Topic> topics;
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    static void fields(auto& self, auto& io) {
      io(self.name, self.topics, self.error, self.error_message);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Group> groups;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.groups); }
};

struct DescribeShareGroupOffsetsRequest {
  static constexpr Api api = describe_share_group_offsets_api;
  using Response = DescribeShareGroupOffsetsResponse;
  struct Group {
    std::string name;
    std::optional<PartitionsByTopic> topics;  ///< None means all.
    static void fields(auto& self, auto& io) { io(self.name, self.topics); }
  };

  std::vector<Group> groups;
  static void fields(auto& self, auto& io) { io(self.groups); }
};

struct AlterShareGroupOffsetsResponse {
  static constexpr Api api = alter_share_group_offsets_api;
  struct Topic {
    std::string name;
    TopicId id;
    std::vector<PartitionOutcome> partitions;
    static void fields(auto& self, auto& io) { io(self.name, self.id, self.partitions); }
  };

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error, self.error_message, self.topics);
  }
};

struct AlterShareGroupOffsetsRequest {
  static constexpr Api api = alter_share_group_offsets_api;
  using Response = AlterShareGroupOffsetsResponse;
  struct Partition {
    PartitionIndex index = 0;
    Offset start_offset = 0;
    static void fields(auto& self, auto& io) { io(self.index, self.start_offset); }
  };

  std::string group;
  std::vector<ByTopic<Partition>> topics;
  static void fields(auto& self, auto& io) { io(self.group, self.topics); }
};

struct DeleteShareGroupOffsetsResponse {
  static constexpr Api api = delete_share_group_offsets_api;
  struct Topic {
    std::string name;
    TopicId id;
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    static void fields(auto& self, auto& io) {
      io(self.name, self.id, self.error, self.error_message);
    }
  };

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error, self.error_message, self.topics);
  }
};

struct DeleteShareGroupOffsetsRequest {
  static constexpr Api api = delete_share_group_offsets_api;
  using Response = DeleteShareGroupOffsetsResponse;
  struct Topic {
    std::string name;
    static void fields(auto& self, auto& io) { io(self.name); }
  };

  std::string group;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) { io(self.group, self.topics); }
};

}  // namespace regent::wire
