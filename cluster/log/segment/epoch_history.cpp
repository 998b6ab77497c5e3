#include "cluster/log/segment/epoch_history.h"

#include <algorithm>

namespace regent {

std::optional<LeaderEpoch> EpochHistory::last() const {
  return starts.empty() ? std::nullopt : std::optional(starts.back().epoch);
}

void EpochHistory::note_batch(LeaderEpoch epoch, Offset base_offset) {
  if (last() != epoch) starts.push_back({epoch, base_offset});
}

EpochHistory EpochHistory::below(Offset offset) const {
  return {{starts.begin(), std::ranges::lower_bound(starts, offset, {}, &Start::offset)}};
}

std::optional<LeaderEpoch> EpochHistory::at(Offset offset) const {
  const auto after = std::ranges::upper_bound(starts, offset, {}, &Start::offset);
  return after == starts.begin() ? std::nullopt : std::optional(std::prev(after)->epoch);
}

EpochEnd EpochHistory::end_of(LeaderEpoch epoch, Offset log_end) const {
  const auto after = std::ranges::upper_bound(starts, epoch, {}, &Start::epoch);
  return {after == starts.begin() ? std::nullopt : std::optional(std::prev(after)->epoch),
          after == starts.end() ? log_end : after->offset};
}

}  // namespace regent
