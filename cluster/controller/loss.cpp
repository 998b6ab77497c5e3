#include "cluster/controller/loss.h"

#include <algorithm>

namespace regent {

std::vector<Candidate> rank_candidates(const PartitionState& partition,
                                       const std::map<BrokerId, LogEnd>& logs) {
  std::vector<Candidate> candidates;
  for (const BrokerId replica : partition.replicas) {
    const auto log = logs.find(replica);
    if (log == logs.end()) continue;
    Candidate candidate{replica, log->second};
    if (partition.watermark && partition.watermark->offset > log->second.end_offset) {
      candidate.records_lost = partition.watermark->offset - log->second.end_offset;
    }
    const auto first_worse =
        std::find_if(candidates.begin(), candidates.end(),
                     [&](const Candidate& it) { return it.log < log->second; });
    candidates.insert(first_worse, candidate);
  }
  return candidates;
}

}  // namespace regent
