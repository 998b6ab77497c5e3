#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api alter_replica_log_dirs_api{.key = ApiKey::alter_replica_log_dirs,
                                                .name = "AlterReplicaLogDirs",
                                                .min_version = 0,
                                                .max_version = 2,
                                                .first_flexible = 2};

struct AlterReplicaLogDirsResponse {
  static constexpr Api api = alter_replica_log_dirs_api;
  struct Partition {
    PartitionIndex index = 0;
    KafkaError error = KafkaError::none;
    static void fields(auto& self, auto& io) { io(self.index, self.error); }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<ByTopic<Partition>> topics;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.topics); }
};

struct AlterReplicaLogDirsRequest {
  static constexpr Api api = alter_replica_log_dirs_api;
  using Response = AlterReplicaLogDirsResponse;
  struct Directory {
    std::string path;
    PartitionsByTopic topics;
    static void fields(auto& self, auto& io) { io(self.path, self.topics); }
  };

  std::vector<Directory> directories;
  static void fields(auto& self, auto& io) { io(self.directories); }
};

}  // namespace regent::wire
