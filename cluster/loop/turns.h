#pragma once

#include <utility>

#include "cluster/loop/event_loop.h"

namespace regent {

/// How long one job may hold the loop before heartbeats and other clients have their turn.
class Turn {
 public:
  static constexpr Duration usual_length = 10ms;

  explicit Turn(EventLoop& loop, Duration length = usual_length, int most_items = 20'000)
      : loop_(loop), end_(loop.now() + length), items_left_(most_items) {}

  /// Call it after each item. Items count too, because a simulated clock stands still.
  bool is_over() { return --items_left_ <= 0 || loop_.now() >= end_; }

 private:
  EventLoop& loop_;
  Instant end_;
  int items_left_;
};

/// Works through a request's items over as many turns as they take.
class Turns {
 public:
  Turns(EventLoop& loop, std::size_t count, Callback<std::size_t> step, Task done)
      : loop_(loop), count_(count), step_(std::move(step)), done_(std::move(done)) {}

  /// Takes the first turn, and posts the others.
  void take() {
    for (Turn turn(loop_); next_ < count_;) {
      step_(next_++);
      if (turn.is_over()) return loop_.post(lifetime_.guard([this] { take(); }));
    }
    step_ = {};
    std::exchange(done_, {})();
  }

 private:
  EventLoop& loop_;
  std::size_t count_;
  std::size_t next_ = 0;
  Callback<std::size_t> step_;
  Task done_;
  Lifetime lifetime_;
};

}  // namespace regent
