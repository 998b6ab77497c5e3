#include "cluster/replica/token_bucket.h"

#include <algorithm>

namespace regent {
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
