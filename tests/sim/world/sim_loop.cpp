#include "tests/sim/world/sim_loop.h"

namespace regent::sim {
namespace {

constexpr WallTime world_began{std::chrono::sys_days(std::chrono::year(2025) / 1 / 1)};
// Long enough for a frame or a timer to slip in between a handler and what it posted.
constexpr Micros longest_dispatch_delay = 100us;

struct SimTimer final : PendingTimer {
  std::shared_ptr<Task> task;
};

}  // namespace

SimLoop::SimLoop(Scheduler& scheduler, std::string name, Duration clock_skew)
    : scheduler_(scheduler), name_(std::move(name)), clock_skew_(clock_skew) {}

SimLoop::~SimLoop() {
  // What a task owns may post again as it is destroyed.
  while (!posted_.empty() || !work_.empty() || !held_by_pause_.empty()) {
    std::exchange(posted_, {});
    std::exchange(work_, {});
    std::exchange(held_by_pause_, {});
  }
}

WallTime SimLoop::wall_time() {
  return world_began + clock_skew_ + std::chrono::floor<Duration>(scheduler_.now());
}

void SimLoop::post(Task task) {
  posted_.push_back(std::move(task));
  scheduler_.after(scheduler_.random().between(1us, longest_dispatch_delay),
                   lifetime_.guard([this] { interrupt([this] { run_posted(); }); }));
}

void SimLoop::run_posted() {
  const Task task = std::move(posted_.front());
  posted_.pop_front();
  task();
}

Timer SimLoop::after(Duration delay, Task task) {
  auto timer = std::make_unique<SimTimer>();
  timer->task = std::make_shared<Task>(std::move(task));
  // Duration::max() would overflow in microseconds.
  const Micros wait = std::min<Duration>(delay, 24h * 365);
  scheduler_.after(wait + scheduler_.random().between(1us, longest_dispatch_delay),
                   lifetime_.guard([this, pending = std::weak_ptr(timer->task)] {
                     if (pending.expired()) return;
                     interrupt([pending] {
                       if (const auto due = pending.lock()) std::exchange(*due, nullptr)();
                     });
                   }));
  return timer;
}

void SimLoop::offload(Task work, Task done) {
  work_[++last_work_id_] = {std::move(work), std::move(done)};
  schedule_work(last_work_id_);
}

void SimLoop::schedule_work(std::uint64_t id) {
  Random& random = scheduler_.random();
  scheduler_.after(random.between(50us, random.percent(5) ? 40ms : 3ms),
                   lifetime_.guard([this, id] { interrupt([this, id] { run_work(id); }); }));
}

void SimLoop::run_work(std::uint64_t id) {
  if (stalled_) return held_by_stall_.push_back(id);
  Work piece = std::move(work_.extract(id).mapped());
  piece.work();
  if (piece.done) post(std::move(piece.done));
}

void SimLoop::interrupt(Task task) {
  if (paused_) return held_by_pause_.push_back(std::move(task));
  const std::string_view outer = std::exchange(scheduler_.actor, name_);
  task();
  if (after_each_task) after_each_task();
  scheduler_.actor = outer;
}

void SimLoop::resume() {
  paused_ = false;
  for (Task& task : std::exchange(held_by_pause_, {})) {
    scheduler_.after(scheduler_.random().between(1us, longest_dispatch_delay),
                     lifetime_.guard([this, held = std::move(task)] { interrupt(held); }));
  }
}

void SimLoop::stall_work(bool stalled) {
  stalled_ = stalled;
  if (stalled) return;
  for (const std::uint64_t id : std::exchange(held_by_stall_, {})) schedule_work(id);
}

}  // namespace regent::sim
