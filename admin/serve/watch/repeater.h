#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "cluster/base/time.h"

namespace regent {

/// Runs a step again and again on a thread of its own.
class Repeater {
 public:
  /// The next run begins after `usual`, or if it is asked for, after `least`.
  struct Pause {
    Duration usual;
    Duration least;
  };

  Repeater() = default;
  Repeater(const Repeater&) = delete;
  Repeater& operator=(const Repeater&) = delete;
  ~Repeater() { stop(); }

  void start(std::function<Pause()> step);
  /// Waits for the run that is under way.
  void stop();

  /// Asks for a run that begins after this call.
  void wake();
  /// The same, and waits for its end. False if that took too long.
  bool run_now(Duration longest);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::int64_t begun_ = 0;
  std::int64_t ended_ = 0;
  bool is_wanted_ = false;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace regent
