#pragma once

#include <deque>

#include "tests/sim/world/sim_store.h"

namespace regent::sim {

/// The line between one process and the store: operations travel down it in order, and replies and
/// news travel back in order. It outlives the process, as a write already sent does.
class SimStore::Session : public std::enable_shared_from_this<Session> {
 public:
  struct Operation {
    bool is_write = true;
    std::vector<StoreWrite> writes;
    /// Takes effect in the store, and gives the task that tells the caller.
    std::function<Task(const std::vector<StoreWrite>&)> apply;
    Callback<Error> fail;
  };

  Session(SimStore& store, BrokerId owner, SimLoop& loop)
      : broker(owner), store_(store), loop_(&loop) {}

  void start(MetadataStore::Handlers handlers);
  void submit(Operation operation);
  void release();
  void tell_seat();
  void tell_expiry(BrokerId expired);
  bool has_process() const { return loop_ != nullptr; }

  const BrokerId broker;
  bool announced = false;

 private:
  void run_next();
  void run(Operation operation);
  void land_straggler();
  void reply(Micros delay, Task task);
  void hand_over_reply();
  void watch();

  SimStore& store_;
  SimLoop* loop_;  ///< Null once the process is gone.
  MetadataStore::Handlers handlers_;
  std::deque<Operation> operations_;
  /// A write that its sender has given up on. It lands before the next, if not sooner.
  std::optional<Operation> straggler_;
  std::deque<Task> replies_;
  Micros last_reply_due_{};
  std::optional<Seat> told_;
  Micros last_heard_{};
  bool expired_ = false;
};

}  // namespace regent::sim
