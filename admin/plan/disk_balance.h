#pragma once

// Plans that move replicas between the log directories of each broker, and never between brokers.

#include "admin/plan/log_dir_moves.h"

namespace regent {

inline constexpr double default_disk_band = 0.09;

struct DiskGoal {
  std::optional<std::vector<std::string>> topics;  ///< Those that may move. None means all.
  std::optional<BrokerList> brokers;               ///< None means all that answer.
  /// Directories to empty, on each of the brokers that has them. Nothing else is then moved.
  std::vector<std::string> to_empty;
  double band = default_disk_band;  ///< How far from its share a directory may be left.
  std::optional<std::int64_t> max_bytes;
  std::optional<std::int64_t> throttle;  ///< Only for the summary's estimate.
};

struct DiskPlan {
  std::vector<Assignment> partitions;  ///< Only those with a replica to move; their lists stay.
  LogDirPlan current;
  LogDirPlan proposed;
  LogDirSummary summary;
  std::vector<std::string> warnings;
};

/// Gives each directory a share of its broker's bytes in proportion to its disk's size, or less if
/// other files leave too little of that disk. Cordoned directories are left as they are. What goes
/// into a directory fits before anything has left it. Fails as unknown_topic, unknown_broker,
/// broker_down, invalid_input (no such directory, or no sizes) or `unsafe` (no room to empty into).
Result<DiskPlan> plan_disks(const Snapshot& snapshot, const DiskGoal& goal);

}  // namespace regent
