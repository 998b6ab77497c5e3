#pragma once

#include <algorithm>
#include <optional>

#include "cluster/loop/event_loop.h"

namespace regent {

/// Looks again at a request that waits for an election. The pause grows with the wait, so that
/// thousands of waiting clients leave the loop free to carry the election out.
class Hold {
 public:
  void look_again(EventLoop& loop, Task task) {
    if (!since_) since_ = loop.now();
    const auto waited = std::chrono::floor<Duration>(loop.now() - *since_);
    timer_ = loop.after(std::max<Duration>(1ms, waited / 8), std::move(task));
  }

 private:
  std::optional<Instant> since_;
  Timer timer_;
};

}  // namespace regent
