#pragma once

#include "admin/backend/backend.h"
#include "admin/plan/drain_plan.h"

namespace regent {

struct DrainOptions {
  DrainBroker request;
  /// Where a drain by reordering keeps the old order. By default, in the user's state folder.
  std::optional<std::string> state_file;
};

struct DrainReport {
  std::vector<LeaderMove> leader_moves;
  std::vector<TopicPartition> still_leading;
  // The rest is for a drain by reordering.
  std::int64_t lists_reordered = 0;
  std::vector<LeftPartition> left;
  bool by_share = false;  ///< See DrainPlan.
  std::optional<std::string> state_file;
  std::vector<std::string> warnings;
  REGENT_FIELDS(leader_moves, still_leading, lists_reordered, left, by_share, state_file, warnings)

  bool was_drained = false;
  bool is_up = false;

  /// Whether running the command again, once the obstacles in `left` are gone, would do more.
  bool is_unfinished() const;
};

/// Drains or undrains a broker: by asking the controller, or where that cannot drain by reordering
/// replica lists and electing. It copies nothing, and may be interrupted and run again.
Result<DrainReport> set_drained(Backend& backend, const DrainOptions& options);

/// Removes the cluster's mark from a broker that has no replica lists left to restore.
Status forget_drain(Backend& backend, const Snapshot& snapshot, BrokerId broker);

}  // namespace regent
