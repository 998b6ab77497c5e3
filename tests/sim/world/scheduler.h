#pragma once

#include <string>
#include <vector>

#include "cluster/base/result.h"
#include "cluster/base/time.h"
#include "tests/sim/world/random.h"

namespace regent::sim {

/// The clock and the one source of randomness of a simulated world. Nothing happens until it is
/// stepped, and the same seed gives the same run. It must outlive everything built on it.
class Scheduler {
 public:
  explicit Scheduler(std::uint64_t seed) : random_(seed) {}

  Random& random() { return random_; }
  /// Since the world began.
  Micros now() const { return now_; }
  std::int64_t steps() const { return steps_; }

  /// Events due at the same time run in the order they were scheduled.
  void after(Micros delay, Task event);

  /// Runs what falls due in the next `span`, and moves the clock to its end.
  void run_for(Micros span);
  /// Tests `condition` after every event. False if it does not hold within `limit`.
  bool run_until(const std::function<bool()>& condition, Micros limit);

  /// The process whose code is running, for log lines; empty between processes.
  std::string_view actor;

 private:
  struct Event {
    Micros due;
    std::uint64_t order = 0;
    Task task;
  };

  static bool later(const Event& left, const Event& right);
  bool step(Micros deadline);

  Random random_;
  Micros now_{};
  std::uint64_t scheduled_ = 0;
  std::int64_t steps_ = 0;
  std::vector<Event> heap_;
};

}  // namespace regent::sim
