#pragma once

#include <cstdint>
#include <memory>

#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"

namespace regent {

/// Destroying or replacing it cancels the task, also from inside that task.
class PendingTimer {
 public:
  virtual ~PendingTimer() = default;
};
using Timer = std::unique_ptr<PendingTimer>;

/// The one thread that owns a broker's state, with its time and randomness. Asio implements it
/// for real brokers and the simulator for tests. Only post() may be called from another thread.
class EventLoop {
 public:
  virtual ~EventLoop() = default;

  virtual Instant now() = 0;
  virtual WallTime wall_time() = 0;
  virtual std::uint64_t random() = 0;

  /// Runs `task` on the loop, after the tasks posted before it.
  virtual void post(Task task) = 0;
  [[nodiscard]] virtual Timer after(Duration delay, Task task) = 0;
  /// Runs `work`, which may block, beside the loop, then `done` on it. Pieces of work may overlap
  /// and finish in any order, so `work` must own whatever it touches.
  virtual void offload(Task work, Task done) = 0;
  /// The same for `work` that never blocks, which therefore need not wait behind a slow disk.
  virtual void compute(Task work, Task done) { offload(std::move(work), std::move(done)); }

  /// Never zero, and never printed with a leading '-', which a command would take for a flag.
  UuidBits random_uuid() { return {random() >> 1, random() | 1}; }
};

/// A member that makes callbacks harmless once its owner is gone.
class Lifetime {
 public:
  Lifetime() = default;
  Lifetime(const Lifetime&) = delete;
  Lifetime& operator=(const Lifetime&) = delete;

  template <class Function>
  auto guard(Function function) const {
    return [alive = std::weak_ptr(alive_), function = std::move(function)](auto&&... args) mutable {
      if (!alive.expired()) function(std::forward<decltype(args)>(args)...);
    };
  }

  /// Disarms every callback guarded so far.
  void reset() { alive_ = std::make_shared<bool>(); }

 private:
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace regent
