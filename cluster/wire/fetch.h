#pragma once

#include <limits>

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api fetch_api{.key = ApiKey::fetch,
                               .name = "Fetch",
                               .min_version = 4,
                               .max_version = 16,
                               .first_flexible = 12};

inline constexpr Version first_fetch_by_id = 13;
inline constexpr Version first_fetch_with_hints = 16;

/// ByTopic, but with the topic's id in place of its name from first_fetch_by_id on.
template <class Partition>
struct FetchedTopic {
  std::string name;
  std::vector<Partition> partitions;
  TopicId id;
  static void fields(auto& self, auto& io) {
    io.between(0, first_fetch_by_id - 1, self.name);
    io.since(first_fetch_by_id, self.id);
    io(self.partitions);
  }
};

struct FetchResponse {
  static constexpr Api api = fetch_api;
  struct AbortedTransaction {
    std::int64_t producer_id = 0;
    Offset first_offset = 0;
    static void fields(auto& self, auto& io) { io(self.producer_id, self.first_offset); }
  };
  /// Where the fetcher's log stops agreeing with the leader's.
  struct DivergingEpoch {
    std::optional<LeaderEpoch> epoch;
    Offset end_offset = -1;
    static void fields(auto& self, auto& io) { io(self.epoch, self.end_offset); }
  };
  struct Partition {
    PartitionIndex index = 0;
    KafkaError error = KafkaError::none;
    Offset high_watermark = -1;
    Offset last_stable_offset = -1;
    Offset log_start_offset = -1;
    std::optional<std::vector<AbortedTransaction>> aborted_transactions;
    std::optional<BrokerId> preferred_read_replica;
    ByteView records;
    std::optional<DivergingEpoch> diverging_epoch;
    std::optional<CurrentLeader> current_leader;
    static void fields(auto& self, auto& io) {
      io(self.index, self.error, self.high_watermark, self.last_stable_offset);
      io.since(5, self.log_start_offset);
      io(self.aborted_transactions);
      io.since(11, self.preferred_read_replica);
      io(self.records);
    }
    static void tags(auto& self, auto& io) {
      io(0, 12, self.diverging_epoch);
      io(1, 12, self.current_leader);
    }
  };
  using Topic = FetchedTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::int32_t session_id = 0;
  std::vector<Topic> topics;
  std::vector<Node> node_endpoints;  ///< Of the brokers named in a current_leader.
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms);
    io.since(7, self.error, self.session_id);
    io(self.topics);
  }
  static void tags(auto& self, auto& io) { io(0, first_fetch_with_hints, self.node_endpoints); }
};

struct FetchRequest {
  static constexpr Api api = fetch_api;
  using Response = FetchResponse;
  struct Partition {
    PartitionIndex index = 0;
    std::optional<LeaderEpoch> current_leader_epoch;
    Offset fetch_offset = 0;
    std::optional<LeaderEpoch> last_fetched_epoch;
    Offset log_start_offset = -1;
    std::int32_t max_bytes = 0;
    static void fields(auto& self, auto& io) {
      io(self.index);
      io.since(9, self.current_leader_epoch);
      io(self.fetch_offset);
      io.since(12, self.last_fetched_epoch);
      io.since(5, self.log_start_offset);
      io(self.max_bytes);
    }
  };
  using Topic = FetchedTopic<Partition>;

  std::int32_t replica_id = consumer_replica_id;
  std::int32_t max_wait_ms = 0;
  std::int32_t min_bytes = 0;
  std::int32_t max_bytes = std::numeric_limits<std::int32_t>::max();
  IsolationLevel isolation_level = IsolationLevel::read_uncommitted;
  std::int32_t session_id = 0;
  std::int32_t session_epoch = -1;
  std::vector<Topic> topics;
  std::vector<FetchedTopic<PartitionIndex>> forgotten_topics;
  std::string rack_id;
  static void fields(auto& self, auto& io) {
    io.between(0, 14, self.replica_id);
    io(self.max_wait_ms, self.min_bytes, self.max_bytes, self.isolation_level);
    io.since(7, self.session_id, self.session_epoch);
    io(self.topics);
    io.since(7, self.forgotten_topics);
    io.since(11, self.rack_id);
  }
};

}  // namespace regent::wire
