#include "admin/measure/offset_timeline.h"

#include <algorithm>
#include <cmath>

namespace regent {

WallTime time_between(const StampedOffset& before, const StampedOffset& after, double offset) {
  const double share = (offset - static_cast<double>(before.offset)) /
                       static_cast<double>(after.offset - before.offset);
  return before.stamp + std::chrono::duration_cast<Duration>((after.stamp - before.stamp) * share);
}

void OffsetTimeline::add(WallTime time, Offset offset) {
  if (!points_.empty() && (offset < points_.back().offset || time <= points_.back().stamp)) {
    points_.clear();
  }
  // No three points have one offset, so a line can be drawn between any point's neighbours.
  if (points_.size() >= 2 && points_[points_.size() - 2].offset == offset) points_.pop_back();
  if (points_.size() == most_points) {
    const auto error_without = [&](std::size_t at) {
      const StampedOffset& point = points_[at];
      const WallTime guess =
          time_between(points_[at - 1], points_[at + 1], static_cast<double>(point.offset));
      return std::abs(in_seconds(guess - point.stamp)) / in_seconds(time - point.stamp);
    };
    std::size_t least = 1;
    double least_error = error_without(least);
    for (std::size_t at = 2; at + 1 < points_.size(); ++at) {
      const double error = error_without(at);
      if (error >= least_error) continue;
      least = at;
      least_error = error;
    }
    points_.erase(points_.begin() + static_cast<std::ptrdiff_t>(least));
  }
  points_.push_back({offset, time});
}

std::optional<WallTime> OffsetTimeline::time_of(Offset offset) const {
  const auto after = std::ranges::upper_bound(points_, offset, {}, &StampedOffset::offset);
  if (after == points_.begin() || after == points_.end()) return std::nullopt;
  return time_between(*std::prev(after), *after, static_cast<double>(offset) + 0.5);
}

std::optional<double> OffsetTimeline::rate(Duration window) const {
  if (points_.size() < 2) return std::nullopt;
  const StampedOffset& last = points_.back();
  const WallTime from = std::max(last.stamp - window, points_.front().stamp);
  const auto after = std::ranges::upper_bound(points_, from, {}, &StampedOffset::stamp);
  const StampedOffset& before = *std::prev(after);
  const double share = in_seconds(after->stamp - from) / in_seconds(after->stamp - before.stamp);
  return (static_cast<double>(last.offset - after->offset) +
          share * static_cast<double>(after->offset - before.offset)) /
         in_seconds(last.stamp - from);
}

}  // namespace regent
