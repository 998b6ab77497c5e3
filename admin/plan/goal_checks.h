#pragma once

#include "admin/plan/problem.h"

namespace regent {

/// That the goal's topics exist, and that its brokers are distinct and live.
Status check_names(const Metadata& metadata, const Goal& goal);

/// That the goal can and may be reached for the partitions of `plan.current`. Adds to its warnings.
Status check_feasible(const Snapshot& snapshot, const Goal& goal, const Problem& problem,
                      Plan& plan);

}  // namespace regent
