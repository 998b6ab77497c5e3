#pragma once

#include "admin/measure/write_rates.h"

namespace regent {

/// Finds when the record at an offset was written. Brokers only search the other way, from a time
/// to an offset, which reads no user's records and needs no permission to. Each such lookup narrows
/// the time of every offset in the log.
///
/// Where timestamps are out of order, a record counts as no older than any before it, as it does
/// for retention.
class TimeSearch {
 public:
  /// `latest` is the log's greatest timestamp, or else the present. A time is found to within
  /// `precision`, or 4% of its distance from `latest` if that is more.
  TimeSearch(WallTime latest, Duration precision) : latest_(latest), precision_(precision) {}

  void add(const TimeLookup& lookup) { lookups_.push_back(lookup); }
  /// The time to look up next, or none once there is nothing more to learn of this offset.
  std::optional<WallTime> next_lookup(Offset offset) const;
  /// None until it has been found, and in a log without timestamps.
  std::optional<WallTime> time_of(Offset offset) const;

 private:
  /// What the lookups so far say of one offset.
  struct Bounds {
    std::optional<StampedOffset> before;  ///< The latest record found at or before it.
    WallTime limit;                       ///< It is no later than this.
    std::optional<Offset> after;          ///< The first offset from `limit` on.
    bool is_final = false;
  };
  Bounds bounds_of(Offset offset) const;
  Duration precision_at(WallTime time) const;

  WallTime latest_;
  Duration precision_;
  std::vector<TimeLookup> lookups_;
};

}  // namespace regent
