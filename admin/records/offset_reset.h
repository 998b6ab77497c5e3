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

/// The same target in each of the partitions, but for those in which that would lose an offset.
ResetTargets targets_in(const std::set<TopicPartition>& partitions, ResetTarget target,
                        const GroupPosition& position);

/// Fails unless the group's offset is known, or known to be absent, at each of the targets.
Status require_readable(const GroupPosition& position, const ResetTargets& targets);

struct GroupReset {
  std::string group;
  std::vector<OffsetChange> changes;
  GroupKind kind = GroupKind::classic;  ///< Decides the request that makes the reset.
  bool applied = false;
};
using GroupResets = std::vector<GroupReset>;

/// Commits the reset's offsets, and marks it as applied if there were any.
Status apply_reset(RecordsBackend& records, GroupReset& reset);

/// A share group may have finished records beyond its start offsets, and a reset forgets which.
std::optional<std::string> warning_of_finished_records(const GroupReset& reset,
                                                       const GroupOffsets& committed);

/// Changes nothing. Fails if any of the partitions cannot be read, and names them.
Result<std::vector<OffsetChange>> plan_reset(RecordsBackend& records, const ResetTargets& targets,
                                             const GroupOffsets& committed);

}  // namespace regent
