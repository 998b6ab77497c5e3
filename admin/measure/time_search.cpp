#include "admin/measure/time_search.h"

#include <algorithm>
#include <cmath>

namespace regent {
namespace {

/// Where an offset between `before` and `after` would be in time, were writes steady.
WallTime interpolated_time(Offset offset, const StampedOffset& before, std::optional<Offset> after,
                           WallTime limit) {
  const double share = after ? static_cast<double>(offset - before.offset) /
                                   static_cast<double>(*after - before.offset)
                             : 0.5;
  return before.stamp + std::chrono::duration_cast<Duration>((limit - before.stamp) * share);
}

}  // namespace

Duration TimeSearch::precision_at(WallTime time) const {
  return std::max(precision_, (latest_ - time) / 25);
}

TimeSearch::Bounds TimeSearch::bounds_of(Offset offset) const {
  Bounds bounds{.limit = latest_};
  for (const auto& [asked, found] : lookups_) {
    // Nothing comes before the first record, so it is the next one for an offset that is gone.
    const bool is_first = asked <= WallTime() && (!found || found->offset > offset);
    if (is_first || (found && found->offset == offset)) return {.before = found, .is_final = true};
    if (found && found->offset < offset) {
      if (!bounds.before || found->offset > bounds.before->offset) bounds.before = found;
    } else if (asked <= bounds.limit) {
      bounds.limit = asked;
      if (found) bounds.after = found->offset;
    }
  }
  return bounds;
}

std::optional<WallTime> TimeSearch::next_lookup(Offset offset) const {
  const Bounds bounds = bounds_of(offset);
  if (bounds.is_final) return std::nullopt;
  const Duration precision = precision_at(bounds.limit);
  // Most readers are close to the end, so look there first.
  if (latest_ - bounds.limit < precision_ &&
      (!bounds.before || bounds.limit - bounds.before->stamp > precision)) {
    return std::max(latest_ - precision_, WallTime());
  }
  // Step back rather than go to the log's start, which may be in remote storage.
  if (!bounds.before) return std::max(latest_ - 8 * (latest_ - bounds.limit), WallTime());
  const WallTime earliest = bounds.before->stamp;
  if (bounds.limit - earliest <= precision) return std::nullopt;
  // Interpolation takes two lookups in a steady log. Halving the ratio of the ages bounds the rest.
  if (lookups_.size() % 3 == 2 || !bounds.after) {
    const double age = std::sqrt(static_cast<double>((latest_ - earliest).count()) *
                                 static_cast<double>((latest_ - bounds.limit).count()));
    return std::clamp(latest_ - Duration(std::llround(age)), earliest + 1ms, bounds.limit - 1ms);
  }
  const WallTime guess = interpolated_time(offset, *bounds.before, bounds.after, bounds.limit);
  const Duration margin = precision_at(guess) * 2 / 5;
  const bool from_below = guess - earliest > bounds.limit - guess;
  return std::clamp(from_below ? guess - margin : guess + margin, earliest + 1ms,
                    bounds.limit - 1ms);
}

std::optional<WallTime> TimeSearch::time_of(Offset offset) const {
  const Bounds bounds = bounds_of(offset);
  if (!bounds.before || next_lookup(offset)) return std::nullopt;
  if (bounds.is_final || bounds.before->stamp >= bounds.limit) return bounds.before->stamp;
  return interpolated_time(offset, *bounds.before, bounds.after, bounds.limit);
}

}  // namespace regent
