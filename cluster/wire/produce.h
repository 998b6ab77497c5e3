#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

/// Advertised from 0, as in Kafka: otherwise librdkafka will not use gzip, snappy or lz4.
inline constexpr Api produce_api{.key = ApiKey::produce,
                                 .name = "Produce",
                                 .min_version = 3,
                                 .max_version = 11,
                                 .first_flexible = 9,
                                 .min_advertised = 0};

inline constexpr std::int16_t acks_all = -1;

struct ProduceResponse {
  static constexpr Api api = produce_api;
  struct RecordError {
    std::int32_t batch_index = 0;
    std::optional<std::string> message;
    static void fields(auto& self, auto& io) { io(self.batch_index, self.message); }
  };
  struct Partition {
    PartitionIndex index = 0;
    KafkaError error = KafkaError::none;
    Offset base_offset = -1;
    std::int64_t log_append_time_ms = -1;
    Offset log_start_offset = -1;
    std::vector<RecordError> record_errors;
    std::optional<std::string> error_message;
    std::optional<CurrentLeader> current_leader;
    static void fields(auto& self, auto& io) {
      io(self.index, self.error, self.base_offset, self.log_append_time_ms);
      io.since(5, self.log_start_offset);
      io.since(8, self.record_errors, self.error_message);
    }
    static void tags(auto& self, auto& io) { io(0, 10, self.current_leader); }
  };
  using Topic = ByTopic<Partition>;

  std::vector<Topic> topics;
  std::int32_t throttle_time_ms = 0;
  std::vector<Node> node_endpoints;  ///< Of the brokers named in a current_leader.
  static void fields(auto& self, auto& io) { io(self.topics, self.throttle_time_ms); }
  static void tags(auto& self, auto& io) { io(0, 10, self.node_endpoints); }
};

struct ProduceRequest {
  static constexpr Api api = produce_api;
  using Response = ProduceResponse;
  struct Partition {
    PartitionIndex index = 0;
    ByteView records;
    static void fields(auto& self, auto& io) { io(self.index, self.records); }
  };
  using Topic = ByTopic<Partition>;

  std::optional<std::string> transactional_id;
  std::int16_t acks = acks_all;
  std::int32_t timeout_ms = 0;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) {
    io(self.transactional_id, self.acks, self.timeout_ms, self.topics);
  }
};

}  // namespace regent::wire
