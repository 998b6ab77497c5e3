#pragma once

// Reading the offsets of groups of every kind.

#include "admin/records/consumer_groups.h"

namespace regent {

struct GroupOffset {
  /// The committed offset, or a share group's start offset. Everything before it has been read.
  Offset offset = 0;
  std::optional<LeaderEpoch> leader_epoch;
  /// A share group may have finished records beyond its start offset. It finishes them out of
  /// order, and Kafka stores the offset one acknowledgement late. Kafka counts those that are left,
  /// but does not say which they are.
  std::optional<std::int64_t> share_lag;

  /// How many of the `count` offsets from `offset` on can be unread, at most.
  std::int64_t most_unread(std::int64_t count) const {
    return std::min(count, share_lag.value_or(count));
  }
};
using GroupOffsets = std::map<TopicPartition, GroupOffset>;

struct GroupPosition {
  GroupOffsets offsets;
  /// A share group's partitions for which Kafka gives no start offset. Either none has been stored
  /// yet, or Kafka could not read it: the answer is the same (GroupCoordinatorService).
  std::set<TopicPartition> without_offset;
  /// A share group's partitions for which Kafka gives an error, as it does if one has no leader.
  std::map<TopicPartition, Error> unreadable;

  /// Every partition in `offsets`, `without_offset` or `unreadable`.
  std::set<TopicPartition> partitions() const;
};

using GroupKinds = std::map<std::string, GroupKind>;

/// Each group's kind must be right: Kafka returns no offsets to a request meant for another kind. A
/// group that does not exist has no offsets, and one of an unknown kind is `unsupported`.
Answers<std::string, GroupPosition> fetch_group_positions(const RetryingClient& kafka,
                                                          const GroupKinds& groups);

}  // namespace regent
