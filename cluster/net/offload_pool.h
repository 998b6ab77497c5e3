#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "cluster/base/result.h"

namespace regent {

/// Threads for work that blocks. One is started only when work would otherwise wait, so a stalled
/// disk holds up nothing else until it has stalled them all.
class OffloadPool {
 public:
  /// Enough to keep several disks busy; beyond it, more threads only queue in the kernel.
  static constexpr std::size_t most_threads = 8;

  OffloadPool() = default;
  /// Finishes all the work that was submitted.
  ~OffloadPool();

  void submit(Task work);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Task> queue_;
  std::vector<std::thread> threads_;
  std::size_t idle_ = 0;
  bool stopping_ = false;
};

}  // namespace regent
