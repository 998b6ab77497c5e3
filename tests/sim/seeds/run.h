#pragma once

#include "tests/sim/seeds/run_plan.h"

namespace regent::sim {

struct RunTotals {
  std::int64_t steps = 0;
  std::int64_t faults = 0;
  std::int64_t admin_changes = 0;
  std::int64_t acknowledged_batches = 0;
  bool operator==(const RunTotals&) const = default;
};

/// Runs clients, an administrator and faults against a new cluster, heals it and verifies it.
/// Throws a Violation.
RunTotals run(const RunPlan& plan);

}  // namespace regent::sim
