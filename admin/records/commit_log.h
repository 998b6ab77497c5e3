#pragma once

// What groups have lately committed, from the offsets topic itself. OffsetFetch does not say when
// an offset was committed, so without this a group must be watched for seconds to see whether it
// moves.

#include "admin/measure/read_rates.h"
#include "admin/records/coordinators.h"

namespace regent {

struct LoggedCommits {
  /// Every commit from this time on is here.
  WallTime complete_from;
  std::optional<WallTime> last_commit;
  /// When the members of a classic group last changed. If it has none now, its offsets age from
  /// then.
  std::optional<WallTime> last_rebalance;
  std::map<TopicPartition, std::vector<CommitHistory::Commit>> commits;  ///< Oldest first.
};

/// Reads the last commit_history_span of the partitions that hold these groups, or all of a small
/// one. It needs Read on the offsets topic. A group whose partition cannot be read is left out.
std::map<std::string, LoggedCommits> read_commit_log(const RetryingClient& kafka,
                                                     const GroupNames& groups, Instant deadline);

}  // namespace regent
