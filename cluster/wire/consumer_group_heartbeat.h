#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

/// How a member joins by the KIP-848 group protocol. Regent answers it only to refuse.
inline constexpr Api consumer_group_heartbeat_api{.key = ApiKey::consumer_group_heartbeat,
                                                  .name = "ConsumerGroupHeartbeat",
                                                  .min_version = 0,
                                                  .max_version = 1,
                                                  .first_flexible = 0};

struct ConsumerGroupHeartbeatResponse {
  static constexpr Api api = consumer_group_heartbeat_api;

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  std::optional<std::string> member_id;
  std::int32_t member_epoch = 0;
  std::int32_t heartbeat_interval_ms = 0;
  std::int8_t assignment_presence = -1;  ///< -1 means that no assignment follows.
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error, self.error_message, self.member_id, self.member_epoch,
       self.heartbeat_interval_ms, self.assignment_presence);
  }
};

struct ConsumerGroupHeartbeatRequest {
  static constexpr Api api = consumer_group_heartbeat_api;
  using Response = ConsumerGroupHeartbeatResponse;
  struct Topic {
    TopicId id;
    std::vector<PartitionIndex> partitions;
    static void fields(auto& self, auto& io) { io(self.id, self.partitions); }
  };

  std::string group;
  std::string member_id;
  std::int32_t member_epoch = 0;
  std::optional<std::string> instance_id;
  std::optional<std::string> rack;
  std::int32_t rebalance_timeout_ms = -1;
  std::optional<std::vector<std::string>> subscribed_topics;
  std::optional<std::string> subscribed_pattern;
  std::optional<std::string> assignor;
  std::optional<std::vector<Topic>> owned;
  static void fields(auto& self, auto& io) {
    io(self.group, self.member_id, self.member_epoch, self.instance_id, self.rack,
       self.rebalance_timeout_ms, self.subscribed_topics);
    io.since(1, self.subscribed_pattern);
    io(self.assignor, self.owned);
  }
};

}  // namespace regent::wire
