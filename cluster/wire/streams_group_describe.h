#pragma once

#include "cluster/wire/metadata.h"

namespace regent::wire {

/// Describes the groups of Kafka Streams' own protocol (KIP-1071). The tools send it to Apache
/// Kafka; Regent does not serve it.
inline constexpr Api streams_group_describe_api{.key = ApiKey::streams_group_describe,
                                                .name = "StreamsGroupDescribe",
                                                .min_version = 0,
                                                .max_version = 0,
                                                .first_flexible = 0};

struct StreamsGroupDescribeResponse {
  static constexpr Api api = streams_group_describe_api;
  /// A struct that may be null follows a byte, which is this if the struct is left out.
  static constexpr std::int8_t null_struct = -1;

  struct KeyValue {
    std::string key;
    std::string value;
    static void fields(auto& self, auto& io) { io(self.key, self.value); }
  };
  struct InternalTopic {
    std::string name;
    std::int32_t partition_count = 0;
    std::int16_t replication_factor = 0;
    std::vector<KeyValue> configs;
    static void fields(auto& self, auto& io) {
      io(self.name, self.partition_count, self.replication_factor, self.configs);
    }
  };
  struct Subtopology {
    std::string id;
    std::vector<std::string> source_topics;
    std::vector<std::string> repartition_sinks;
    std::vector<InternalTopic> changelogs;
    std::vector<InternalTopic> repartition_sources;
    static void fields(auto& self, auto& io) {
      io(self.id, self.source_topics, self.repartition_sinks, self.changelogs,
         self.repartition_sources);
    }
  };
  struct Topology {
    std::int32_t epoch = 0;
    std::optional<std::vector<Subtopology>> subtopologies;
    static void fields(auto& self, auto& io) { io(self.epoch, self.subtopologies); }
  };
  struct UserEndpoint {
    std::string host;
    std::uint16_t port = 0;
    static void fields(auto& self, auto& io) { io(self.host, self.port); }
  };
  struct TaskOffset {
    std::string subtopology;
    PartitionIndex partition = 0;
    Offset offset = 0;
    static void fields(auto& self, auto& io) { io(self.subtopology, self.partition, self.offset); }
  };
  /// A task reads the partition with its number in each source topic of its subtopology.
  struct Tasks {
    std::string subtopology;
    std::vector<PartitionIndex> partitions;
    static void fields(auto& self, auto& io) { io(self.subtopology, self.partitions); }
  };
  struct Assignment {
    std::vector<Tasks> active;
    std::vector<Tasks> standby;
    std::vector<Tasks> warmup;
    static void fields(auto& self, auto& io) { io(self.active, self.standby, self.warmup); }
  };
  struct Member {
    std::string id;
    std::int32_t epoch = 0;
    std::optional<std::string> instance_id;
    std::optional<std::string> rack;
    std::string client_id;
    std::string client_host;
    std::int32_t topology_epoch = 0;
    std::string process_id;
    std::int8_t endpoint_marker = null_struct;
    UserEndpoint endpoint;
    std::vector<KeyValue> client_tags;
    std::vector<TaskOffset> task_offsets;
    std::vector<TaskOffset> task_end_offsets;
    Assignment assignment;
    Assignment target;
    bool is_classic = false;
    static void fields(auto& self, auto& io) {
      io(self.id, self.epoch, self.instance_id, self.rack, self.client_id, self.client_host,
         self.topology_epoch, self.process_id, self.endpoint_marker);
      if (self.endpoint_marker != null_struct) io(self.endpoint);
      io(self.client_tags, self.task_offsets, self.task_end_offsets, self.assignment, self.target,
         self.is_classic);
    }
  };
  struct Group {
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    std::string name;
    std::string state;
    std::int32_t epoch = 0;
    std::int32_t assignment_epoch = 0;
    std::int8_t topology_marker = null_struct;
    Topology topology;
    std::vector<Member> members;
    std::int32_t authorized_operations = operations_not_reported;
    static void fields(auto& self, auto& io) {
      io(self.error, self.error_message, self.name, self.state, self.epoch, self.assignment_epoch,
         self.topology_marker);
      if (self.topology_marker != null_struct) io(self.topology);
      io(self.members, self.authorized_operations);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Group> groups;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.groups); }
};

struct StreamsGroupDescribeRequest {
  static constexpr Api api = streams_group_describe_api;
  using Response = StreamsGroupDescribeResponse;

  std::vector<std::string> groups;
  bool include_authorized_operations = false;
  static void fields(auto& self, auto& io) { io(self.groups, self.include_authorized_operations); }
};

}  // namespace regent::wire
