#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api describe_quorum_api{.key = ApiKey::describe_quorum,
                                         .name = "DescribeQuorum",
                                         .min_version = 0,
                                         .max_version = 1,
                                         .first_flexible = 0};

/// The one log that a KRaft quorum keeps.
inline constexpr std::string_view kraft_metadata_topic = "__cluster_metadata";

struct DescribeQuorumResponse {
  static constexpr Api api = describe_quorum_api;
  struct Replica {
    BrokerId id{};
    Offset end_offset = -1;
    std::int64_t last_fetch_ms = -1;  ///< By the leader's clock; for the leader itself, now.
    std::int64_t last_caught_up_ms = -1;
    static void fields(auto& self, auto& io) {
      io(self.id, self.end_offset);
      io.since(1, self.last_fetch_ms, self.last_caught_up_ms);
    }
  };
  struct Partition {
    PartitionIndex index = 0;
    KafkaError error = KafkaError::none;
    std::optional<BrokerId> leader;
    std::int32_t leader_epoch = 0;
    Offset high_watermark = -1;
    std::vector<Replica> voters;
    std::vector<Replica> observers;
    static void fields(auto& self, auto& io) {
      io(self.index, self.error, self.leader, self.leader_epoch, self.high_watermark, self.voters,
         self.observers);
    }
  };

  KafkaError error = KafkaError::none;
  std::vector<ByTopic<Partition>> topics;
  static void fields(auto& self, auto& io) { io(self.error, self.topics); }
};

struct DescribeQuorumRequest {
  static constexpr Api api = describe_quorum_api;
  using Response = DescribeQuorumResponse;
  struct Partition {
    PartitionIndex index = 0;
    static void fields(auto& self, auto& io) { io(self.index); }
  };

  std::vector<ByTopic<Partition>> topics;
  static void fields(auto& self, auto& io) { io(self.topics); }
};

}  // namespace regent::wire
