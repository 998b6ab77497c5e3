#pragma once

#include "admin/operations/desired_plan.h"
#include "admin/plan/auto_throttle.h"
#include "admin/plan/progress.h"

namespace regent {

struct ApplyOptions {
  /// New moves get the automatic throttle anyway if their step has none. Moves that are all under
  /// way then keep the one that they have, since someone else may have started them.
  bool auto_throttle = false;
  /// Follows the moves even where the cluster could finish them alone, and no step waits for them.
  bool waits = false;
  std::optional<Duration> timeout;  ///< For the moves.
};

struct ApplyEvents {
  Callback<const ApplyStep&> taken = [](const ApplyStep&) {};
  Callback<bool> following = [](bool) {};  ///< Given whether the throttle is automatic.
  Callback<const Progress&> progressed = [](const Progress&) {};
  Callback<const ThrottleChange&> throttled = [](const ThrottleChange&) {};
  Callback<const ReleasedThrottles&> released = [](const ReleasedThrottles&) {};
};

/// Takes the steps in order, and marks their differences done or under way. It refuses a comparison
/// that has faults, and stops at the first failure. It saves nothing: after an interruption, a new
/// comparison has the steps that remain.
Status apply_steps(Backend& backend, Comparison& comparison, const ApplyOptions& options,
                   const ApplyEvents& events);

}  // namespace regent
