#pragma once

// OffsetFetch for several groups at once, which only the tools send.

#include "cluster/wire/offset_fetch.h"

namespace regent::wire {

inline constexpr Api offset_fetch_batch_api{.key = ApiKey::offset_fetch,
                                            .name = "OffsetFetch",
                                            .min_version = 8,
                                            .max_version = 8,
                                            .first_flexible = 6};

struct OffsetFetchBatchResponse {
  static constexpr Api api = offset_fetch_batch_api;
  struct Group {
    std::string name;
    std::vector<OffsetFetchResponse::Topic> topics;
    KafkaError error = KafkaError::none;
    static void fields(auto& self, auto& io) { io(self.name, self.topics, self.error); }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Group> groups;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.groups); }
};

struct OffsetFetchBatch {
  static constexpr Api api = offset_fetch_batch_api;
  using Response = OffsetFetchBatchResponse;
  struct Group {
    std::string name;
    std::optional<PartitionsByTopic> topics;  ///< None means all.
    static void fields(auto& self, auto& io) { io(self.name, self.topics); }
  };

  std::vector<Group> groups;
  bool require_stable = false;
  static void fields(auto& self, auto& io) { io(self.groups, self.require_stable); }
};

}  // namespace regent::wire
