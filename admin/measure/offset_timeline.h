#pragma once

#include "admin/measure/write_rates.h"

namespace regent {

/// How an offset has risen while it was watched, in a few points however long that was. The points
/// that are dropped are those that a straight line replaces best, for their age.
class OffsetTimeline {
 public:
  static constexpr std::size_t most_points = 16;

  /// Starts anew if the offset or the clock has gone back.
  void add(WallTime time, Offset offset);

  /// The first reading since it last started anew. Null if there is none.
  const StampedOffset* first() const { return points_.empty() ? nullptr : &points_.front(); }
  /// When it rose past `offset`. None if that was before the first reading, or is yet to come.
  std::optional<WallTime> time_of(Offset offset) const;
  /// Offsets a second over the latest `window`, or as much of it as was watched.
  std::optional<double> rate(Duration window) const;

 private:
  std::vector<StampedOffset> points_;
};

/// When `offset` was reached on a straight line between two points that enclose it.
WallTime time_between(const StampedOffset& before, const StampedOffset& after, double offset);

}  // namespace regent
