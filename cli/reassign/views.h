#pragma once

// Plans and their progress as people see them. All of it goes to stderr.

#include "admin/plan/progress.h"
#include "admin/plan/summary.h"
#include "cli/framework/context.h"

namespace regent {

/// Copies, bytes, the time at the throttle, and a before-and-after bar for each broker. The bars
/// are of replicas, or else of bytes.
void show_plan_summary(Context& context, const PlanSummary& summary, bool bars_of_bytes = false);

/// Bytes done, time left, the jobs' limits, and what blocks any move with the ways out.
void show_progress(Context& context, const Progress& progress);

/// wait_for_reassignment() up to --timeout, with a bar on a terminal and plain lines in a log.
Result<Progress> wait_showing_progress(Context& context, const std::vector<Assignment>& plan);

/// Likewise for see_reassignment_through().
Result<Progress> see_through_showing_progress(Context& context, const StartReassignment& request);

/// "####......". Anything above nothing shows, and only the whole fills it.
std::string draw_bar(std::int64_t part, std::int64_t whole, int width);

/// ok when done, unfinished when running or blocked, problem on a mismatch.
ExitCode exit_code_for(MoveState state);

}  // namespace regent
