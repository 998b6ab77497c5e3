#pragma once

// Working out where a reset puts a group, and what that costs it.

#include "admin/records/group_offsets.h"
#include "admin/records/log_offsets.h"

namespace regent {

struct ResetTarget {
  enum class Kind { earliest, latest, current, offset, shift, time };
  Kind kind = Kind::current;
  std::int64_t value = 0;  ///< The offset, the shift, or the time in milliseconds.
};

/// Counts are of offsets. A compacted log may hold fewer records than that.
struct OffsetChange {
  TopicPartition partition;
  std::optional<Offset> from;  ///< None if the group has not committed here.
  Offset to = 0;
  LogRange log;
  std::optional<Offset> asked_for;  ///< If it lay outside the log, and `to` is the nearest end.
  bool no_record_since = false;     ///< None is as late as the time, so `to` is the log's end.

  /// What the group will now never read. Unknown without a commit, since where it would have
  /// started is its consumers' setting.
  std::optional<std::int64_t> skipped() const;
  /// What it will read a second time.
  std::optional<std::int64_t> replayed() const;
};

/// `at_time` is the first offset at or after the target's time, if that is its kind. Shifting from
/// no commit is invalid_usage.
Result<OffsetChange> decide_reset(const TopicPartition& partition, ResetTarget target,
                                  std::optional<Offset> committed, LogRange log,
                                  std::optional<Offset> at_time = std::nullopt);

using ResetTargets = std::map<TopicPartition, ResetTarget>;

/// Changes nothing. Fails if any of the partitions cannot be read, and names them.
Result<std::vector<OffsetChange>> plan_reset(const RetryingClient& kafka,
                                             const ResetTargets& targets,
                                             const GroupOffsets& committed);

}  // namespace regent
