#pragma once

#include "admin/records/group_offsets.h"
#include "admin/records/log_offsets.h"
#include "admin/snapshot/signals.h"

namespace regent {

/// How far a group has come in one partition.
struct PartitionLag {
  TopicPartition partition;
  std::optional<GroupOffset> committed;
  Result<LogRange> log;
  /// Indexes of the members assigned this partition. Only a share group can have several.
  std::vector<std::size_t> readers;
  std::optional<Error> offset_error;  ///< Why the group's offset could not be read.
  std::optional<Duration> lag_time;   ///< How long the next record has waited; see add_lag_times().
  /// The first transaction that the group waits at, or that hangs ahead of it.
  std::optional<OpenTransaction> held_by;

  /// Negative if the log has been cut back behind the committed offset.
  std::optional<std::int64_t> lag() const {
    if (!committed || !log) return std::nullopt;
    return committed->share_lag.value_or(log->end - committed->offset);
  }
  /// How many offsets were deleted before the group read them. An upper bound for a share group.
  std::int64_t missed() const {
    if (!committed || !log) return 0;
    return committed->most_unread(std::max<std::int64_t>(log->start - committed->offset, 0));
  }
};

/// In order, every partition that the group has committed in or is assigned.
using GroupLag = std::vector<PartitionLag>;

Answers<std::string, GroupLag> measure_lag(const RetryingClient& kafka,
                                           const std::vector<ConsumerGroup>& groups);

/// Fills in `lag_time` from the timestamps of the next records. It stays unknown where a record is
/// stamped in the future, or cannot be found within the client's retry time.
void add_lag_times(const RetryingClient& kafka, Answers<std::string, GroupLag>& lags);
/// Fills in `held_by` where a group lags, if the cluster has transactions.
void add_holding_transactions(KafkaClient& client, Answers<std::string, GroupLag>& lags);

/// The greatest. None unless that of every partition is known.
std::optional<Duration> longest_lag_time(const GroupLag& lag);

/// None unless the lag of every partition is known.
std::optional<std::int64_t> total_lag(const GroupLag& lag);

}  // namespace regent
