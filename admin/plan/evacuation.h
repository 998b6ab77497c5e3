#pragma once

// The moves that empty one broker.

#include "admin/plan/plan.h"
#include "cluster/model/admin_requests.h"

namespace regent {

struct Evacuation {
  /// The moves to start. Its summary covers only those.
  Plan plan;
  /// Moves off the broker that are running or queued already, at their targets.
  std::vector<Assignment> under_way;

  /// What to wait for. Empty once the broker holds nothing.
  std::vector<Assignment> all_moves() const;
};

/// The broker's partitions that have no leader to copy from.
std::vector<TopicPartition> stranded_partitions(const Metadata& metadata, BrokerId broker);

/// One copy for each of the broker's replicas, onto `targets` or else any live broker that can take
/// them. `unsafe` while a partition is stranded or has nowhere to go, or the rules refuse a move.
Result<Evacuation> plan_evacuation(const Snapshot& snapshot, BrokerId broker,
                                   const std::optional<BrokerList>& targets,
                                   std::optional<std::int64_t> throttle);

}  // namespace regent
