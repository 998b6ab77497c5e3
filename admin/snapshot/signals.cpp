#include "admin/snapshot/signals.h"

#include <algorithm>

namespace regent {

std::optional<std::int64_t> OpenTransaction::most_own_records() const {
  const std::optional<std::int64_t> span = records_held();
  return span && written_in_epoch ? std::min(span, written_in_epoch)
                                  : (span ? span : written_in_epoch);
}

Duration Signals::cluster_clock_ahead() const {
  std::vector<Duration> offsets;
  for (const ClockReading& each : clocks) {
    if (each.most_ahead_ms) offsets.push_back((each.least_ahead_ms + *each.most_ahead_ms) / 2);
  }
  if (offsets.empty()) return {};
  // The asking machine's own clock breaks a tie.
  if (offsets.size() % 2 == 0) offsets.emplace_back();
  std::ranges::sort(offsets);
  return offsets[offsets.size() / 2];
}

}  // namespace regent
