#pragma once

#include "admin/backend/backend.h"
#include "admin/plan/progress.h"

namespace regent {

/// Has the controller check the plan, saves the rollback plan to `rollback_file` if one is named,
/// and only then starts the job; a dry run stops after the check. Rides out a controller change.
Result<JobStarted> start_reassignment(Backend& backend, const StartReassignment& request,
                                      const std::optional<std::string>& rollback_file = {});

/// Waits until no partition of `plan` is on its way to its target, and gives how it ended: `done`
/// or `mismatch`. A blocked move is waited for. `report` gets each reading. At `timeout` it gives
/// the last reading, which is `running` or `blocked`. Rides out a controller change.
Result<Progress> wait_for_reassignment(Backend& backend, const std::vector<Assignment>& plan,
                                       std::optional<Duration> timeout,
                                       const Callback<const Progress&>& report);

/// The plan that undoes a job. `snapshot` must have been asked for with that job.
Result<std::vector<Assignment>> rollback_plan(const Snapshot& snapshot, JobId job);

}  // namespace regent
