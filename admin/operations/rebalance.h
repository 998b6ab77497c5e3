#pragma once

// Balancing a whole cluster by load: check, measure, plan, reorder, copy, elect. Every run plans
// afresh. A state file only tells it which of the running moves and throttles an earlier run left.

#include "admin/backend/backend.h"
#include "admin/plan/auto_throttle.h"
#include "admin/plan/plan.h"
#include "admin/plan/progress.h"

namespace regent {

struct RebalanceOptions {
  Goal goal;  ///< Only its band, max_bytes and throttle count.
  Duration window = default_rate_window;
  bool auto_throttle = false;  ///< Adjusts the goal's throttle while the copies run.
  std::optional<std::int32_t> max_concurrent;
  bool runs = false;  ///< If false, it only plans.
  /// Waits for others' moves and for lagging replicas, where it would refuse, and follows its own
  /// copies even where the cluster could finish them alone.
  bool waits = false;
  std::optional<Duration> timeout;  ///< For each of those two waits.
  // Both are in the user's state folder by default.
  std::optional<std::string> state_file;
  std::optional<std::string> rollback_file;
};

/// `balanced`: there was nothing to do. `running`: it has begun, and has not ended.
REGENT_ENUM(RebalanceState, refused, planned, balanced, running, done)

/// How far a rebalance got. It is filled in even after a failure.
struct RebalanceReport {
  RebalanceState state = RebalanceState::refused;
  std::vector<Assignment> under_way;  ///< The moves that an earlier run left running.
  /// Partitions that the plan does not change, and that their preferred replica should lead again.
  std::vector<TopicPartition> elections;
  std::optional<JobId> job_id;  ///< The job that makes the copies.
  std::optional<std::string> rollback_file;
  std::vector<ThrottleChange> throttle_changes;
  REGENT_FIELDS(state, under_way, elections, job_id, rollback_file, throttle_changes)

  std::optional<Plan> plan;
};

/// Each is called as that step is reached, with the report up to date.
struct RebalanceEvents {
  Callback<std::string_view> waiting = [](std::string_view) {};  ///< Given what it waits for.
  /// An error, such as the user's no, ends the run before anything changes.
  std::function<Status()> planned = [] { return Status(); };
  Task began = [] {};
  Callback<std::int64_t> reordered = [](std::int64_t) {};  ///< Given the number of partitions.
  Callback<std::int64_t> copying = [](std::int64_t) {};    ///< Likewise.
  Callback<const Progress&> progressed = [](const Progress&) {};
  Callback<const ThrottleChange&> throttled = [](const ThrottleChange&) {};
};

/// Plans on a snapshot with sizes and rates, and changes nothing. Refuses a cluster that needs
/// repair first, and warns of what a run would have to wait for.
Status plan_rebalance(const Snapshot& snapshot, const RebalanceOptions& options,
                      RebalanceReport& report);

/// May be interrupted and run again at any point.
Status rebalance(Backend& backend, const RebalanceOptions& options, const RebalanceEvents& events,
                 RebalanceReport& report);

}  // namespace regent
