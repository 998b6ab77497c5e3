#pragma once

#include <map>
#include <vector>

#include "cluster/model/admin_requests.h"

namespace regent {

/// The candidates of an unclean election, best first: by last epoch, then end offset, then
/// assignment order. `logs` holds the replicas that are up.
std::vector<Candidate> rank_candidates(const PartitionState& partition,
                                       const std::map<BrokerId, LogEnd>& logs);

}  // namespace regent
