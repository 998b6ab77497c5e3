#pragma once

#include <map>
#include <vector>

#include "cluster/model/admin_requests.h"

namespace regent {

/// The least number of records that a log which ends at `end` lacks. None when that is unknown.
std::optional<std::int64_t> records_lost_at(const Watermark& watermark, Offset end);

/// The candidates of an unclean election, best first: by last epoch, then end offset, then
/// assignment order. `logs` holds the replicas that are up.
std::vector<Candidate> rank_candidates(const PartitionState& partition,
                                       const std::map<BrokerId, LogEnd>& logs);

}  // namespace regent
