#pragma once

// Which groups would miss records if those were deleted, whatever deletes them.

#include "admin/records/group_offsets.h"
#include "admin/records/log_offsets.h"

namespace regent {

/// Counts are of offsets. A compacted log may hold fewer records.
struct UnreadRecords {
  /// Lists only groups and partitions that have unread records.
  std::map<std::string, std::map<TopicPartition, std::int64_t>> by_group;
  /// The share groups among those. Their counts are upper bounds: see GroupOffset.
  GroupNames upper_bounds;
  /// Groups whose unread records could not be fully counted, each with the reason.
  std::map<std::string, Error> unknown_groups;
  /// Why there may be groups that are not named here.
  std::vector<Error> listing_gaps;

  std::map<std::string, std::int64_t> totals() const;
  /// `unknown_groups` and `listing_gaps` as errors. `by_group` is complete only without any.
  std::vector<Error> gaps() const;
};

/// Without Describe on the cluster, Kafka silently lists only the groups that the client may
/// describe (KafkaApis). Releases before 2.8 lack DescribeCluster, so this cannot be checked there.
Status check_no_group_is_hidden(KafkaClient& client);

/// Which groups, of every kind, have not read these offsets, and which could not be asked. Each
/// range must lie within its log. A group with no offset in a partition is no reader of it.
UnreadRecords find_unread(RecordsBackend& records,
                          const std::map<TopicPartition, LogRange>& ranges);

}  // namespace regent
