#pragma once

// What a cluster tells the tools besides snapshots, configs and history.

#include "admin/snapshot/snapshot.h"
#include "cluster/base/logging.h"

namespace regent {

/// Which cluster a broker belongs to, and what it can do.
struct ClusterIdentity {
  std::string cluster_id;  ///< Empty while the broker has never reached a controller.
  std::optional<BrokerId> answered_by;
  std::vector<Capability> capabilities;
  ClusterKind kind = ClusterKind::regent;
  REGENT_FIELDS(cluster_id, answered_by, capabilities, kind)
};

/// One line of a broker's own log.
struct LogLine {
  WallTime time;
  LogLevel level = LogLevel::info;
  std::string message;
  REGENT_FIELDS(time, level, message)
};

inline constexpr Duration default_rate_window = std::chrono::minutes(15);

/// How long logs and groups are watched, to measure what timestamps do not tell.
struct WatchTime {
  Duration least = 3s;
  Duration most = 7s;  ///< If there are wrong clocks, or groups whose pace takes that long to see.
};

struct SnapshotRequest {
  /// Also ask every broker for its status: sizes, log ends, disks. Takes up to 1.5 s.
  bool statuses = false;
  /// Only this topic. If there is no such topic the snapshot has none; that is not an error.
  std::optional<std::string> topic;
  /// A finished job whose moves to include. Otherwise only running jobs come with their moves.
  std::optional<JobId> job;
  /// For polling: may leave out all configs except min ISR, unclean election and throttles.
  bool brief = false;
  /// Also read the signs of trouble to come (signals.h). Takes up to a few seconds.
  bool signals = false;
  /// Fill in `unreachable` even without `statuses`, as a verdict needs.
  bool probe_brokers = false;
  /// Also measure each partition's bytes in and out, over this span. Implies `statuses`.
  std::optional<Duration> rates_over;
  /// Also list the groups and their lag (activity.h). Implies rates, by default over 15 minutes.
  bool groups = false;
  WatchTime watch = {};
  /// For listing topics: may leave out the controllers' quorum, the brokers that are down and hold
  /// nothing, and the brokers' configs that no topic inherits.
  bool topics_only = false;

  bool measures() const { return rates_over || groups; }
  /// The request with all that it implies.
  SnapshotRequest in_full() const {
    SnapshotRequest full = *this;
    full.statuses = statuses || measures();
    return full;
  }
};

/// Where throttles were taken off.
struct ReleasedThrottles {
  BrokerList brokers;
  std::vector<std::string> topics;
  BrokerList out_of_reach;  ///< Brokers that are down, and so keep their rates.
  REGENT_FIELDS(brokers, topics, out_of_reach)
};

}  // namespace regent
