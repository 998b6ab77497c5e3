#pragma once

// Closed brokers are those that a goal lists but that must be given no new replicas.

#include <set>

#include "admin/plan/plan.h"

namespace regent {

struct OpenGoal {
  Goal goal;                      ///< Without the closed brokers.
  std::set<TopicPartition> kept;  ///< The goal's partitions that must stay as they are.
};

/// A partition with a replica on a closed broker stays as it is, unless that replica is dead or the
/// goal forces a change. Adds the warnings that say so. Fails if no broker is open.
Result<OpenGoal> without_closed_brokers(const Snapshot& snapshot, const Goal& goal,
                                        std::vector<std::string>& warnings);

}  // namespace regent
