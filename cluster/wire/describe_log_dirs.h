#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api describe_log_dirs_api{.key = ApiKey::describe_log_dirs,
                                           .name = "DescribeLogDirs",
                                           .min_version = 0,
                                           .max_version = 4,
                                           .first_flexible = 2};

struct DescribeLogDirsResponse {
  static constexpr Api api = describe_log_dirs_api;
  struct Partition {
    PartitionIndex index = 0;
    std::int64_t size_bytes = 0;
    std::int64_t offset_lag = 0;
    bool is_future = false;
    static void fields(auto& self, auto& io) {
      io(self.index, self.size_bytes, self.offset_lag, self.is_future);
    }
  };
  using Topic = ByTopic<Partition>;
  struct Directory {
    KafkaError error = KafkaError::none;
    std::string path;
    std::vector<Topic> topics;
    std::int64_t total_bytes = -1;
    std::int64_t usable_bytes = -1;
    static void fields(auto& self, auto& io) {
      io(self.error, self.path, self.topics);
      io.since(4, self.total_bytes, self.usable_bytes);
    }
  };

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::vector<Directory> directories;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms);
    io.since(3, self.error);
    io(self.directories);
  }
};

struct DescribeLogDirsRequest {
  static constexpr Api api = describe_log_dirs_api;
  using Response = DescribeLogDirsResponse;

  std::optional<PartitionsByTopic> topics;  ///< None means all.
  static void fields(auto& self, auto& io) { io(self.topics); }
};

}  // namespace regent::wire
