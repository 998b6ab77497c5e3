#pragma once

#include "admin/records/consumer_groups.h"
#include "admin/records/log_offsets.h"

namespace regent {

/// How far a group has come in one partition.
struct PartitionLag {
  TopicPartition partition;
  std::optional<GroupOffset> committed;
  Result<LogRange> log;
  std::optional<std::size_t> member;  ///< Its reader, as an index into the group's members.

  /// Negative if the log has been cut back behind the committed offset.
  std::optional<std::int64_t> lag() const {
    return committed && log ? std::optional(log->end - committed->offset) : std::nullopt;
  }
  /// The offsets that were deleted before the group reached them.
  std::int64_t missed() const {
    return committed && log ? std::max<std::int64_t>(log->start - committed->offset, 0) : 0;
  }
};

/// In order, every partition that the group has committed in or is assigned.
using GroupLag = std::vector<PartitionLag>;

Answers<std::string, GroupLag> measure_lag(const Inquiry& inquiry,
                                           const std::vector<ConsumerGroup>& groups);

/// None unless the lag of every partition is known.
std::optional<std::int64_t> total_lag(const GroupLag& lag);

}  // namespace regent
