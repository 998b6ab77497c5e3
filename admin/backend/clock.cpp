#include "admin/backend/clock.h"

#include <thread>

namespace regent {

Clock& real_clock() {
  class RealClock final : public Clock {
    Instant now() override { return std::chrono::steady_clock::now(); }
    void sleep_until(Instant time) override { std::this_thread::sleep_until(time); }
  };
  static RealClock clock;
  return clock;
}

}  // namespace regent
