#pragma once

#include "admin/backend/backend.h"
#include "admin/plan/log_dir_moves.h"
#include "admin/plan/progress.h"
#include "admin/plan/summary.h"

namespace regent {

class Pacer;

/// Has the controller check the plan, saves the rollback plan to `rollback_file` if one is named,
/// and only then starts the job; a dry run stops after the check. Rides out a controller change.
/// On a cluster without jobs, a plan that is `followed` by see_reassignment_through() is left for
/// that to start.
Result<JobStarted> start_reassignment(Backend& backend, const StartReassignment& request,
                                      const std::optional<std::string>& rollback_file = {},
                                      bool followed = false);

/// Writes the plan that undoes `plan`, unless the file has that already from an earlier run.
/// `log_dirs` is set if `plan` names directories, and holds those that the rollback must name.
Status save_rollback(const Backend& backend, const std::string& path,
                     const std::vector<Assignment>& rollback, std::vector<Assignment> plan,
                     const std::optional<LogDirPlan>& log_dirs = std::nullopt);

/// Like progress_of(), but on Kafka it reads again if the broker may lag behind the controller.
Result<Progress> check_reassignment(Backend& backend, const Snapshot& snapshot,
                                    const std::vector<Assignment>& plan);

/// Waits until no partition of `plan` is on its way to its target, and gives how it ended: `done`
/// or `mismatch`. A blocked move is waited for. `report` gets each reading. At `timeout` it gives
/// the last reading, which is `running` or `blocked`. Rides out a controller change.
Result<Progress> wait_for_reassignment(Backend& backend, const std::vector<Assignment>& plan,
                                       std::optional<Duration> timeout,
                                       const Callback<const Progress&>& report);

/// wait_for_reassignment(), which on a cluster without jobs also does what a job would: see
/// ForegroundJob. A `pacer` adjusts the throttle meanwhile, on either kind of cluster.
Result<Progress> see_reassignment_through(Backend& backend, const StartReassignment& request,
                                          std::optional<Duration> timeout,
                                          const Callback<const Progress&>& report,
                                          Pacer* pacer = nullptr);

/// A job's plan (&Move::to) or the plan that undoes it (&Move::from), without the topics deleted
/// since. `snapshot` must have been asked for with that job.
Result<std::vector<Assignment>> plan_of_job(const Snapshot& snapshot, JobId job,
                                            BrokerList Move::* side);

/// What an administrator should know of a plan before it runs.
std::vector<std::string> reassignment_warnings(const Snapshot& snapshot,
                                               const std::vector<Assignment>& plan,
                                               const PlanSummary& summary);

/// Describes where `plan` lowers a replication factor or, with `or_more`, changes it either way.
std::vector<std::string> factor_changes(const Metadata& metadata,
                                        const std::vector<Assignment>& plan, bool or_more);

}  // namespace regent
