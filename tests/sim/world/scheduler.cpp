#include "tests/sim/world/scheduler.h"

#include <algorithm>

namespace regent::sim {

void Scheduler::after(Micros delay, Task event) {
  heap_.push_back({now_ + std::max(delay, Micros{}), ++scheduled_, std::move(event)});
  std::push_heap(heap_.begin(), heap_.end(), later);
}

void Scheduler::run_for(Micros span) {
  run_until([] { return false; }, span);
}

bool Scheduler::run_until(const std::function<bool()>& condition, Micros limit) {
  const Micros deadline = now_ + limit;
  while (!condition()) {
    if (!step(deadline)) return false;
  }
  return true;
}

bool Scheduler::later(const Event& left, const Event& right) {
  return left.due != right.due ? left.due > right.due : left.order > right.order;
}

bool Scheduler::step(Micros deadline) {
  if (heap_.empty() || heap_.front().due > deadline) {
    now_ = deadline;
    return false;
  }
  std::pop_heap(heap_.begin(), heap_.end(), later);
  const Event event = std::move(heap_.back());
  heap_.pop_back();
  now_ = event.due;
  ++steps_;
  event.task();
  return true;
}

}  // namespace regent::sim
