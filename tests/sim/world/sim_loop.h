#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "cluster/loop/event_loop.h"
#include "tests/sim/world/scheduler.h"

namespace regent::sim {

/// The event loop of one simulated process. Destroying it is the process's death: tasks, timers and
/// offloaded work that have not run never will.
class SimLoop final : public EventLoop {
 public:
  explicit SimLoop(Scheduler& scheduler, std::string name = "", Duration clock_skew = {});
  ~SimLoop() override;

  Instant now() override { return Instant(1h + scheduler_.now()); }
  WallTime wall_time() override;
  std::uint64_t random() override { return scheduler_.random().next(); }
  void post(Task task) override;
  Timer after(Duration delay, Task task) override;
  /// `work` runs whole, a random few milliseconds later, so pieces finish in any order.
  void offload(Task work, Task done) override;

  /// Runs `task` as this process: at once, or when it resumes. For the world outside, never for the
  /// process's own code. What gathers during a pause runs in a random order.
  void interrupt(Task task);

  /// As SIGSTOP and SIGCONT.
  void pause() { paused_ = true; }
  void resume();
  bool paused() const { return paused_; }

  /// While stalled, offloaded work waits, as on a disk that does not answer.
  void stall_work(bool stalled);

  /// Runs after each of the process's tasks.
  Task after_each_task;

 private:
  struct Work {
    Task work;
    Task done;
  };

  void schedule_work(std::uint64_t id);
  void run_work(std::uint64_t id);
  void run_posted();

  Scheduler& scheduler_;
  std::string name_;
  Duration clock_skew_;
  bool paused_ = false;
  bool stalled_ = false;
  std::deque<Task> posted_;
  std::vector<Task> held_by_pause_;
  std::map<std::uint64_t, Work> work_;
  std::vector<std::uint64_t> held_by_stall_;
  std::uint64_t last_work_id_ = 0;
  Lifetime lifetime_;
};

}  // namespace regent::sim
