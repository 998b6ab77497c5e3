#pragma once

// Running the part of a plan that names log directories. On either kind of cluster each broker
// moves its own replicas: no controller and no job knows of it.

#include "admin/backend/backend.h"
#include "admin/plan/log_dir_moves.h"

namespace regent {

struct LogDirRequest {
  LogDirPlan plan;
  std::optional<std::int64_t> throttle;  ///< For each broker; -1 lifts it, and none leaves it.
  bool additional = false;               ///< It may turn a move towards another directory.
};

/// start_reassignment() for a plan with directories, which `snapshot` must have statuses for.
/// Nothing starts unless both parts pass their checks. A new replica is made in its directory.
Result<JobStarted> start_reassignment_with_log_dirs(Backend& backend, const Snapshot& snapshot,
                                                    const StartReassignment& request,
                                                    const LogDirRequest& log_dirs,
                                                    const std::optional<std::string>& rollback_file,
                                                    bool followed);

/// Checks and orders moves between directories alone, and leaves the throttles as they are. A
/// broker that has no such replica remembers where to make it.
Status start_log_dir_moves(Backend& backend, const LogDirPlan& plan, bool additional, bool dry_run);

/// Like log_dir_progress(), but it looks again before it reports a mismatch: for a moment at the
/// end of a move, Kafka shows the replica in its old directory alone.
Result<std::vector<LogDirMove>> check_log_dir_moves(Backend& backend, const Snapshot& snapshot,
                                                    const LogDirPlan& plan,
                                                    const Progress& partitions);

/// Waits until no replica is on its way to its directory, and gives the last reading, also at
/// `timeout`. `partitions` is how the wait for the plan's moves between brokers ended. Each of
/// `new_replicas` is sent on once if it was made elsewhere, as it is after its broker's restart.
Result<std::vector<LogDirMove>> wait_for_log_dir_moves(
    Backend& backend, const LogDirPlan& plan, const Progress& partitions, LogDirPlan new_replicas,
    std::optional<Duration> timeout, const Callback<const std::vector<LogDirMove>&>& report);

/// Stops those of the plan's replicas that are moving and can turn back, and gives the directories
/// in which they stay.
Result<LogDirPlan> cancel_log_dir_moves(Backend& backend, const Snapshot& snapshot,
                                        const LogDirPlan& plan, bool dry_run);

/// Whether to remove a throttle that was set from elsewhere, as by Kafka's own tool.
enum class OthersThrottles { keep, remove };

/// Takes the throttle off the plan's brokers, and those that this machine has throttled, where no
/// move between directories is left. Puts back any that it replaced, and gives the brokers changed.
Result<BrokerList> release_log_dir_throttles(Backend& backend, const Snapshot& snapshot,
                                             const LogDirPlan& plan, OthersThrottles others);

}  // namespace regent
