#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api offset_fetch_api{.key = ApiKey::offset_fetch,
                                      .name = "OffsetFetch",
                                      .min_version = 1,
                                      .max_version = 7,
                                      .first_flexible = 6};

struct OffsetFetchResponse {
  static constexpr Api api = offset_fetch_api;
  struct Partition {
    PartitionIndex index = 0;
    Offset offset = -1;
    std::optional<LeaderEpoch> leader_epoch;
    std::optional<std::string> metadata;
    KafkaError error = KafkaError::none;
    static void fields(auto& self, auto& io) {
      io(self.index, self.offset);
      io.since(5, self.leader_epoch);
      io(self.metadata, self.error);
    }
  };
  using Topic = ByTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  KafkaError error = KafkaError::none;
  static void fields(auto& self, auto& io) {
    io.since(3, self.throttle_time_ms);
    io(self.topics);
    io.since(2, self.error);
  }
};

struct OffsetFetchRequest {
  static constexpr Api api = offset_fetch_api;
  using Response = OffsetFetchResponse;

  std::string group;
  std::optional<PartitionsByTopic> topics;  ///< None, from version 2, means all.
  bool require_stable = false;
  static void fields(auto& self, auto& io) {
    io(self.group, self.topics);
    io.since(7, self.require_stable);
  }
};

}  // namespace regent::wire
