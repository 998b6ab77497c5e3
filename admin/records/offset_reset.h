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
  std::optional<Offset> asked_for;  ///< Set if outside the log; `to` is then the nearest end.
  bool no_record_since = false;     ///< No record is that recent, so `to` is the log's end.

  /// How many offsets the group will skip. Unknown without a commit, since the start would then
  /// depend on its consumers' auto.offset.reset.
  std::optional<std::int64_t> skipped() const;
  /// How many offsets the group will read again.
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
