#pragma once

#include "admin/plan/load_model.h"

namespace regent {

/// Meets Balance::load. Reads `plan.current`, and fills in the plan's `load` and its warnings.
/// Fails as `unsafe` if the copies that the goal forces exceed the disks or goal.max_bytes.
Result<Arrangement> balance_load(const Snapshot& snapshot, const Goal& goal, const Problem& problem,
                                 Plan& plan);

/// Each open broker of a goal beside its share, on each measure that is known.
using PresentLoad = std::map<LoadMeasure, std::vector<Deviation>>;

/// What a plan by load would start from. It searches nothing, so it is quick.
Result<PresentLoad> present_load(const Snapshot& snapshot, const Goal& goal);

}  // namespace regent
