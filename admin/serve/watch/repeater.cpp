#include "admin/serve/watch/repeater.h"

namespace regent {

void Repeater::start(std::function<Pause()> step) {
  thread_ = std::thread([this, run = std::move(step)] {
    std::unique_lock lock(mutex_);
    while (!is_stopping_) {
      is_wanted_ = false;
      ++begun_;
      lock.unlock();
      const Pause pause = run();
      lock.lock();
      ++ended_;
      changed_.notify_all();
      changed_.wait_for(lock, std::min(pause.least, pause.usual), [&] { return is_stopping_; });
      changed_.wait_for(lock, pause.usual - pause.least,
                        [&] { return is_stopping_ || is_wanted_; });
    }
  });
}

void Repeater::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void Repeater::wake() {
  const std::lock_guard lock(mutex_);
  is_wanted_ = true;
  changed_.notify_all();
}

bool Repeater::run_now(Duration longest) {
  std::unique_lock lock(mutex_);
  const std::int64_t wanted = begun_ + 1;
  is_wanted_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, longest, [&] { return is_stopping_ || ended_ >= wanted; });
  return ended_ >= wanted;
}

}  // namespace regent
