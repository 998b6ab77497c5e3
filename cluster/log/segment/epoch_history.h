#pragma once

#include <optional>
#include <vector>

#include "cluster/log/log.h"

namespace regent {

/// The first offset of each leader epoch in a log. Epochs and offsets both rise strictly.
struct EpochHistory {
  struct Start {
    LeaderEpoch epoch{};
    Offset offset = 0;
  };
  std::vector<Start> starts;

  std::optional<LeaderEpoch> last() const;
  /// Whether a batch of this epoch may come next.
  bool admits(LeaderEpoch epoch) const { return epoch >= last().value_or(LeaderEpoch{0}); }
  void note_batch(LeaderEpoch epoch, Offset base_offset);

  /// The history of a log that ends at `offset`.
  EpochHistory below(Offset offset) const;
  std::optional<LeaderEpoch> at(Offset offset) const;
  EpochEnd end_of(LeaderEpoch epoch, Offset log_end) const;
};

}  // namespace regent
