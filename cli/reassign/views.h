#pragma once

// Plans and their progress as people see them. All of it goes to stderr.

#include <set>

#include "admin/plan/progress.h"
#include "admin/plan/summary.h"
#include "cli/framework/context.h"

namespace regent {

/// Copies, bytes, the time at the throttle, and a before-and-after bar for each broker. The bars
/// are of replicas, or else of bytes.
void show_plan_summary(Context& context, const PlanSummary& summary, bool bars_of_bytes = false);

/// Bytes done, time left, the jobs' limits, and what blocks any move with the ways out.
void show_progress(Context& context, const Progress& progress);

using ObstacleKey = std::tuple<std::optional<JobId>, MoveBlocker, BrokerList>;

/// A bar on a terminal, and plain lines in a log. Each blockage is reported once.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(Context& context) : context_(context) {}

  void update(const Progress& progress);
  /// Ends the bar's line. Call it before printing anything else.
  void end_bar();

 private:
  Context& context_;
  std::set<ObstacleKey> reported_;
  bool bar_drawn_ = false;
  int logged_tenth_ = -1;
  Instant logged_at_;
};

/// Says that the moves depend on this command, where the cluster has no jobs.
void note_if_foreground(Context& context, const Backend& backend);

/// wait_for_reassignment() up to --timeout, with a ProgressDisplay.
Result<Progress> wait_showing_progress(Context& context, const std::vector<Assignment>& plan);

/// see_reassignment_through() up to --timeout, with a ProgressDisplay.
Result<Progress> drive_showing_progress(Context& context, const StartReassignment& request);

/// "####......". Any part above zero gets one mark, and only the whole fills the bar.
std::string draw_bar(std::int64_t part, std::int64_t whole, int width);

/// ok when done, unfinished when running or blocked, problem on a mismatch.
ExitCode exit_code_for(MoveState state);

}  // namespace regent
