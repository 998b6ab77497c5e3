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
      "{} Paused: {}. The copies go on once that is mended. If this command ends first, they stay "
      "paused until it is run again. A fixed --throttle never pauses.\n"
      "  For the cause and the ways out: regent doctor {}",
      now, change.message, context.connection_flags());
}

}  // namespace regent
