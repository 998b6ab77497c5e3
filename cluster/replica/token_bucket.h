#pragma once

#include <cstdint>

#include "cluster/base/time.h"

namespace regent {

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
