#include "cluster/replica/rates.h"

#include <algorithm>

namespace regent {

namespace {

constexpr Duration meter_window = 5s;
/// Keeps the first batch after a silence from reading as a flood.
constexpr Duration shortest_span = 1s;

}  // namespace

void RateMeter::roll(Instant now) {
  if (now - current_start_ < meter_window) return;
  const bool went_idle = now - current_start_ >= 2 * meter_window;
  previous_start_ = went_idle ? now : current_start_;
  previous_bytes_ = went_idle ? 0 : current_bytes_;
  current_start_ = went_idle ? now : current_start_ + meter_window;
  current_bytes_ = 0;
}

void RateMeter::add(std::int64_t bytes, Instant now) {
  roll(now);
  current_bytes_ += bytes;
}

std::int64_t RateMeter::per_second(Instant now) const {
  RateMeter meter = *this;
  meter.roll(now);
  const auto span =
      std::max(std::chrono::duration_cast<Duration>(now - meter.previous_start_), shortest_span);
  return (meter.previous_bytes_ + meter.current_bytes_) * Duration(1s).count() / span.count();
}

namespace {

/// Unused time that may be made up for: enough to cover timer and network delays.
constexpr double burst_seconds = 0.2;

}  // namespace

bool TokenBucket::has_room(std::int64_t bytes_per_second, Instant now) {
  const auto rate = static_cast<double>(bytes_per_second);
  const std::chrono::duration<double> elapsed = now - refilled_;
  tokens_ = std::min(tokens_ + rate * elapsed.count(), rate * burst_seconds);
  refilled_ = now;
  return tokens_ >= 0;
}

}  // namespace regent
