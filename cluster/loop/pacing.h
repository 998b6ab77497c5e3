#pragma once

#include <algorithm>
#include <utility>

#include "cluster/loop/event_loop.h"

namespace regent {

/// Runs a task soon, once for any number of requests. It batches work, and lets a callback that
/// must not re-enter its caller say that there is something to do.
class Deferred {
 public:
  Deferred(EventLoop& loop, Task task) : loop_(loop), task_(std::move(task)) {}

  void schedule() {
    if (std::exchange(scheduled_, true)) return;
    loop_.post(lifetime_.guard([this] {
      scheduled_ = false;
      const Task task = task_;  // A copy, since the task may destroy this object.
      task();
    }));
  }

 private:
  EventLoop& loop_;
  Task task_;
  bool scheduled_ = false;
  Lifetime lifetime_;
};

/// Delays between attempts to reach a broker: none at first, since a refused redial is how a dead
/// process is told from a slow one, and then growing.
class RedialDelay {
 public:
  Duration take() {
    return std::exchange(next_, std::min<Duration>(std::max<Duration>(2 * next_, 5ms), 200ms));
  }
  void reset() { next_ = 0ms; }

 private:
  Duration next_ = 0ms;
};

}  // namespace regent
