#pragma once

// What `regent serve` knows of its cluster at one moment. A value is never changed once published.

#include <memory>

#include "admin/diagnose/diagnose.h"
#include "cluster/model/counters.h"

namespace regent {

class Trend;

/// How one kind of reading is faring.
struct Freshness {
  Duration period{};                ///< The pause between two readings.
  std::optional<WallTime> read_at;  ///< Of the latest that succeeded.
  std::optional<WallTime> failing_since;
  std::string problem;  ///< Why the latest failed. Empty if it did not.

  /// Whether it has never been read, is failing, or is held up.
  bool is_stale(WallTime now) const {
    return !read_at || failing_since || now - *read_at > 2 * period + 10s;
  }
};

struct WatchedCluster {
  /// The latest of every reading, merged: with statuses, sizes, offsets, rates and groups, but no
  /// signals. An offset, rate or group that the latest round could not read is absent. While no
  /// broker answers, all of it stays as it last was. Null until the cluster has answered once.
  std::shared_ptr<const Snapshot> snapshot;
  /// Null when `snapshot` is. Early warnings are as old as `warnings` says.
  std::shared_ptr<const Diagnosis> diagnosis;
  std::shared_ptr<const Trend> trend;  ///< See trend.h. Null only in a default value.

  Freshness metadata;  ///< Brokers, leaders and ISRs. It fails only if no broker answers.
  Freshness details;   ///< Configs, moves, the controller, sizes, disks and who is unreachable.
  Freshness offsets;   ///< The logs' offsets and rates, and the groups with their lag.
  Freshness warnings;  ///< The checks that need measurements, as in doctor's second stage.

  DecisionCounters decisions;                  ///< What it has seen since this process started.
  std::optional<WallTime> last_possible_loss;  ///< In the history that it keeps.
  std::string storage_problem;  ///< Why the state folder cannot be written. Empty if it can.
};

}  // namespace regent
