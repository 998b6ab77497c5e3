#include "cli/reassign/throttling.h"

#include "cli/framework/units.h"

namespace regent {

bool throttle_is_auto(const Arguments& args) { return args[paced_throttle] == automatic_rate; }

std::optional<std::int64_t> first_throttle(const Arguments& args) {
  return throttle_is_auto(args) ? AutoThrottle::starting_rate : args[paced_throttle];
}

bool follows_moves(const Arguments& args) {
  return args.has(flags::wait) || throttle_is_auto(args);
}

void note_throttle_change(Context& context, const ThrottleChange& change) {
  const std::string now = format_local_time(wall_clock_now());
  if (change.reason != ThrottleReason::below_min_isr) {
    context.note("{} Throttle {}: {}.", now, format_rate(change.rate), change.message);
    return;
  }
  context.note(
      "{} Paused: {}; see regent doctor.\n  The copies go on when that is mended, or when you run "
      "this again with a fixed --throttle.",
      now, change.message);
}

}  // namespace regent
