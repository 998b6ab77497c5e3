#include "admin/backend/kafka/growth_meter.h"

#include <algorithm>

namespace regent {
namespace {

/// A throttled copy arrives in bursts up to Kafka's quota window of 11 s apart.
constexpr Duration longest_growth_span = 30s;

}  // namespace

bool GrowthMeter::measure(Snapshot& snapshot, Instant now) {
  while (!readings_.empty() && now - readings_.front().time > longest_growth_span) {
    readings_.pop_front();
  }
  Reading latest{now};
  for (auto& [name, observed] : snapshot.observed) {
    const PartitionState* state = snapshot.metadata.partition(name);
    if (state == nullptr || !state->reassignment) continue;
    for (auto& [id, replica] : observed.replicas) {
      const Key key{name, id, state->leader == id};
      latest.sizes[key] = replica.size_bytes;
      const auto earliest = std::ranges::find_if(
          readings_, [&](const Reading& reading) { return reading.sizes.contains(key); });
      if (earliest == readings_.end() || now - earliest->time < shortest_span) continue;
      const std::int64_t grown = replica.size_bytes - earliest->sizes.at(key);
      replica.bytes_per_second =
          std::max<std::int64_t>(grown, 0) * 1000 / ((now - earliest->time) / 1ms);
    }
  }
  if (latest.sizes.empty()) return true;
  readings_.push_back(std::move(latest));
  return now - readings_.front().time >= shortest_span;
}

}  // namespace regent
