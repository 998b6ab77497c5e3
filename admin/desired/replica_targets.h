#pragma once

#include "admin/desired/comparison.h"

namespace regent {

/// Where the replicas of each topic are to be, for the topics in which that is not left to the
/// cluster: by the planner for a new replication factor, or by the topic's strategy. A topic's
/// entry has a list for each partition that exists and, under a strategy, for each to come.
/// A refusal takes the place of the lists.
std::map<std::string, Result<std::vector<BrokerList>>> replica_targets(const DesiredState& desired,
                                                                       const PresentState& present,
                                                                       std::vector<Error>& gaps);

}  // namespace regent
