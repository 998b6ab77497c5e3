#pragma once

#include "admin/plan/problem.h"

namespace regent {

/// Checks that the goal's topics exist, and that its brokers are distinct and live.
Status check_names(const Metadata& metadata, const Goal& goal);

/// Checks that the goal is possible and allowed for `plan.current`. Adds to the plan's warnings.
Status check_feasible(const Snapshot& snapshot, const Goal& goal, const Problem& problem,
                      Plan& plan);

}  // namespace regent
