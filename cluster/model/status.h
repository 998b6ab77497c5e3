#pragma once

// What brokers observe, as opposed to what the controller has decided (metadata.h).

#include <optional>
#include <string>
#include <vector>

#include "cluster/base/ids.h"
#include "cluster/base/time.h"
#include "cluster/model/quorum.h"

namespace regent {

struct StoreHealth {
  std::string kind;      ///< "embedded", "zookeeper" or "quorum".
  std::string location;  ///< The directory, connection string or voters.
  bool reachable = false;
  std::optional<WallTime> unreachable_since;
  /// The duration of a recent round trip, or of the current one so far if that is longer.
  std::optional<Duration> latency_ms;
  std::string problem;
  std::optional<QuorumStatus> quorum;
  REGENT_FIELDS(kind, location, reachable, unreachable_since, latency_ms, problem, quorum)
};

/// How far a log reaches. The greater of two is the more complete: last epoch, then end offset.
struct LogEnd {
  std::optional<LeaderEpoch> last_epoch;  ///< None when it is empty.
  Offset end_offset = 0;
  auto operator<=>(const LogEnd&) const = default;
  REGENT_FIELDS(last_epoch, end_offset)
};

struct ReplicaStatus {
  PartitionKey partition;
  Offset start_offset = 0;
  LogEnd end;
  Offset high_watermark = 0;
  std::int64_t size_bytes = 0;
  std::int64_t bytes_per_second = 0;  ///< Appended over the last few seconds.
  bool damaged = false;
  std::string log_dir;
  std::string future_log_dir;  ///< Where the broker is moving it; empty if nowhere.
  std::int64_t future_size_bytes = 0;
  REGENT_FIELDS(partition, start_offset, end, high_watermark, size_bytes, bytes_per_second, damaged,
                log_dir, future_log_dir, future_size_bytes)
};

struct DirectoryUsage {
  std::string path;
  std::int64_t total_bytes = 0;
  std::int64_t free_bytes = 0;
  REGENT_FIELDS(path, total_bytes, free_bytes)
};

struct BrokerStatus {
  BrokerId broker{};
  bool registered = false;  ///< It has a session with a controller.
  StoreHealth store;
  std::vector<DirectoryUsage> directories;
  std::vector<ReplicaStatus> replicas;
  /// The consumer groups it knows of whose partition of the offsets topic has no leader.
  std::vector<std::string> blocked_groups;
  REGENT_FIELDS(broker, registered, store, directories, replicas, blocked_groups)
};

}  // namespace regent
