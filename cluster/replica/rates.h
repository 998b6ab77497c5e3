#pragma once

#include <cstdint>

#include "cluster/base/time.h"

namespace regent {

/// Bytes a second over the last 5 to 10 seconds. It needs no timer while idle.
class RateMeter {
 public:
  void add(std::int64_t bytes, Instant now);
  std::int64_t per_second(Instant now) const;

 private:
  void roll(Instant now);

  Instant previous_start_;
  Instant current_start_;
  std::int64_t previous_bytes_ = 0;
  std::int64_t current_bytes_ = 0;
};

/// Holds a byte rate on average. It may go into debt, so a batch of any size gets through.
class TokenBucket {
 public:
  explicit TokenBucket(Instant now) : refilled_(now) {}

  bool has_room(std::int64_t bytes_per_second, Instant now);
  /// A negative amount is a refund.
  void charge(std::int64_t bytes) { tokens_ -= static_cast<double>(bytes); }

 private:
  double tokens_ = 0;
  Instant refilled_;
};

}  // namespace regent
