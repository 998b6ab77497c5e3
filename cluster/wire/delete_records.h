#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api delete_records_api{.key = ApiKey::delete_records,
                                        .name = "DeleteRecords",
                                        .min_version = 0,
                                        .max_version = 2,
                                        .first_flexible = 2};

/// In place of an offset: delete everything that is committed.
inline constexpr Offset up_to_high_watermark = -1;

struct DeleteRecordsResponse {
  static constexpr Api api = delete_records_api;
  struct Partition {
    PartitionIndex index = 0;
    Offset low_watermark = -1;
    KafkaError error = KafkaError::none;
    static void fields(auto& self, auto& io) { io(self.index, self.low_watermark, self.error); }
  };
  using Topic = ByTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.topics); }
};

struct DeleteRecordsRequest {
  static constexpr Api api = delete_records_api;
  using Response = DeleteRecordsResponse;
  struct Partition {
    PartitionIndex index = 0;
    Offset offset = up_to_high_watermark;  ///< The first that stays.
    static void fields(auto& self, auto& io) { io(self.index, self.offset); }
  };
  using Topic = ByTopic<Partition>;

  std::vector<Topic> topics;
  std::int32_t timeout_ms = 0;
  static void fields(auto& self, auto& io) { io(self.topics, self.timeout_ms); }
};

}  // namespace regent::wire
