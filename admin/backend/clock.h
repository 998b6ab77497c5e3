#pragma once

#include "cluster/base/time.h"

namespace regent {

/// The time that operations wait by. Tests put one in its place that never really sleeps.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Instant now() = 0;
  virtual void sleep_until(Instant time) = 0;

  Duration since(Instant start) { return std::chrono::duration_cast<Duration>(now() - start); }
};

Clock& real_clock();

}  // namespace regent
