#include "cluster/controller/loss.h"

#include <algorithm>

namespace regent {

std::optional<std::int64_t> records_lost_at(const Watermark& watermark, Offset end) {
  const std::int64_t lost = watermark.offset - std::max(end, watermark.counted_from);
  return lost > 0 ? std::optional(lost) : std::nullopt;
}

std::vector<Candidate> rank_candidates(const PartitionState& partition,
                                       const std::map<BrokerId, LogEnd>& logs) {
  std::vector<Candidate> candidates;
  for (const BrokerId replica : partition.replicas) {
    const auto log = logs.find(replica);
    if (log == logs.end()) continue;
    Candidate candidate{replica, log->second};
    if (partition.watermark) {
      candidate.records_lost = records_lost_at(*partition.watermark, log->second.end_offset);
    }
    const auto first_worse =
        std::find_if(candidates.begin(), candidates.end(),
                     [&](const Candidate& it) { return it.log < log->second; });
    candidates.insert(first_worse, candidate);
  }
  return candidates;
}

}  // namespace regent
