#include "admin/records/offset_reset.h"

#include <limits>

#include "admin/records/records_backend.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// `offset` is not negative, so only a forward shift can overflow.
Offset shifted(Offset offset, std::int64_t shift) {
  return offset + std::min(shift, std::numeric_limits<Offset>::max() - offset);
}

FoundOffsets find_target_times(RecordsBackend& records, const ResetTargets& targets) {
  std::map<std::int64_t, std::set<TopicPartition>> by_time;
  for (const auto& [partition, target] : targets) {
    if (target.kind == ResetTarget::Kind::time) by_time[target.value].insert(partition);
  }
  FoundOffsets found;
  for (const auto& [time, partitions] : by_time) {
    // Negative times have meanings of their own on the wire.
    found.merge(records.offsets(partitions, std::max<std::int64_t>(time, 0)));
  }
  return found;
}

}  // namespace

std::optional<std::int64_t> OffsetChange::skipped() const {
  if (!from) return std::nullopt;
  return std::max<std::int64_t>(log.nearest_to(to) - log.nearest_to(*from), 0);
}

std::optional<std::int64_t> OffsetChange::replayed() const {
  if (!from) return std::nullopt;
  return std::max<std::int64_t>(log.nearest_to(*from) - log.nearest_to(to), 0);
}

Result<OffsetChange> decide_reset(const TopicPartition& partition, ResetTarget target,
                                  std::optional<Offset> committed, LogRange log,
                                  std::optional<Offset> at_time) {
  OffsetChange change{partition, committed, log.end, log};
  const auto go_towards = [&](Offset wanted) {
    change.to = log.nearest_to(wanted);
    if (change.to != wanted) change.asked_for = wanted;
  };
  switch (target.kind) {
    case ResetTarget::Kind::earliest:
      change.to = log.start;
      break;
    case ResetTarget::Kind::latest:
      break;
    case ResetTarget::Kind::current:
      change.to = committed.value_or(log.end);
      break;
    case ResetTarget::Kind::offset:
      go_towards(target.value);
      break;
    case ResetTarget::Kind::shift:
      if (!committed) {
        return fail(ErrorCode::invalid_usage, "the group has no offset in {} to shift from",
                    printable(to_string(partition)));
      }
      go_towards(shifted(*committed, target.value));
      break;
    case ResetTarget::Kind::time:
      change.to = log.nearest_to(at_time.value_or(log.end));
      change.no_record_since = !at_time;
      break;
  }
  return change;
}

ResetTargets targets_in(const std::set<TopicPartition>& partitions, ResetTarget target,
                        const GroupPosition& position) {
  ResetTargets targets;
  for (const TopicPartition& partition : partitions) {
    // Kafka may hold an offset here that it does not show, and --to-current must keep it.
    if (target.kind == ResetTarget::Kind::current && position.without_offset.contains(partition)) {
      continue;
    }
    targets[partition] = target;
  }
  return targets;
}

Status require_readable(const GroupPosition& position, const ResetTargets& targets) {
  std::map<TopicPartition, Error> unreadable = position.unreadable;
  std::erase_if(unreadable, [&](const auto& entry) { return !targets.contains(entry.first); });
  return unreadable.empty() ? Status() : joined_by_cause(unreadable);
}

Status apply_reset(RecordsBackend& records, GroupReset& reset) {
  if (reset.changes.empty()) return {};
  std::map<TopicPartition, Offset> offsets;
  for (const OffsetChange& change : reset.changes) offsets[change.partition] = change.to;
  REGENT_TRY(records.commit_offsets(reset.group, reset.kind, offsets));
  reset.applied = true;
  return {};
}

std::optional<std::string> warning_of_finished_records(const GroupReset& reset,
                                                       const GroupOffsets& committed) {
  std::int64_t finished = 0;
  for (const OffsetChange& change : reset.changes) {
    if (!change.from) continue;
    const std::int64_t beyond = change.log.end - *change.from;
    finished += beyond - committed.at(change.partition).most_unread(beyond);
  }
  if (finished == 0) return std::nullopt;
  return fmt::format(
      "share group '{}' has finished {} beyond its start offsets, which the counts below take as "
      "unread. A reset forgets that, so those from the new offsets on are delivered again",
      printable(reset.group), counted(finished, "record"));
}

Result<std::vector<OffsetChange>> plan_reset(RecordsBackend& records, const ResetTargets& targets,
                                             const GroupOffsets& committed) {
  // Read the log ends first, so that a record arriving between the two lookups is not skipped.
  const auto ranges = find_ranges(records, keys_in(targets));
  if (const auto unread = failures_in(ranges); !unread.empty()) return joined_by_cause(unread);
  const auto at_times = find_target_times(records, targets);
  if (const auto unread = failures_in(at_times); !unread.empty()) return joined_by_cause(unread);

  std::vector<OffsetChange> changes;
  for (const auto& [partition, target] : targets) {
    std::optional<Offset> from;
    if (committed.contains(partition)) from = committed.at(partition).offset;
    const auto at_time = at_times.contains(partition) ? *at_times.at(partition) : std::nullopt;
    REGENT_ASSIGN(change, decide_reset(partition, target, from, *ranges.at(partition), at_time));
    changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace regent
