#pragma once

#include "cluster/base/time.h"

namespace regent {

/// The clock that operations wait on. Tests substitute one that never sleeps.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Instant now() = 0;
  virtual void sleep_until(Instant time) = 0;

  Duration since(Instant start) { return std::chrono::duration_cast<Duration>(now() - start); }
};

Clock& real_clock();

}  // namespace regent
