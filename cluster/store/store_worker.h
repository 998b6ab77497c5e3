#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <variant>

#include "cluster/store/store_backend.h"

namespace regent {

/// The thread side of on_own_thread(): runs operations in order, watches for changes, and tracks
/// the store's health. Except for run(), its methods are for the loop and never block on I/O.
class StoreWorker {
 public:
  using Value = std::variant<std::monostate, Seat, StoreContents>;
  /// A sign of life is a challenge or an answer. It may overtake a load, which it cannot affect,
  /// so that a controller with much to load is not taken for dead.
  enum class Kind { write, sign_of_life, load };

  struct Operation {
    std::uint64_t id = 0;
    Kind kind = Kind::write;
    Instant deadline;
    std::function<Result<Value>(StoreBackend&, const Task& progress, Instant deadline)> run;
  };

  struct Finished {
    std::uint64_t id = 0;
    Result<Value> result;
  };
  using Event = std::variant<Finished, Seat, BrokerId /* expired */, Error /* unusable */>;

  enum class Stage { withdrawn, stalled, progressing };

  /// `report` is called on the worker's thread, and never after stop().
  StoreWorker(std::unique_ptr<StoreBackend> backend, StoreHealth health, Callback<Event> report);

  /// The thread's body. It destroys the backend before it returns.
  void run();
  /// Says whether run() has ended within `timeout`.
  bool stop(Duration timeout);

  void submit(Operation operation);
  /// Takes an overdue operation off the queue, or says how it is doing if it has begun.
  Stage withdraw(std::uint64_t id);
  void announce(const SeatHolder& broker);
  StoreHealth health() const;

 private:
  std::optional<Operation> take(bool only_sign_of_life);
  void perform(const Operation& operation);
  void serve_during_load();
  void refresh();
  /// Waits up to `limit` for the loop or the store. A change in the store makes a refresh due.
  void wait(Duration limit);

  void begin_round_trip();
  void note_outcome(const Status& status);
  void note_if_unusable(const Error& error);
  void publish_news();
  void report(Event event);

  // Only for the worker's thread, but stop() interrupts the backend under the mutex.
  std::unique_ptr<StoreBackend> backend_;
  Instant refresh_due_;
  std::optional<Seat> published_;
  std::optional<Error> unusable_;

  WakeupEvent wakeup_;
  mutable std::mutex mutex_;
  std::condition_variable ended_;
  Callback<Event> report_;  ///< Empty once stopped.
  std::deque<Operation> queue_;
  std::optional<SeatHolder> to_announce_;
  StoreHealth health_;
  std::optional<Instant> waiting_since_;
  std::optional<std::uint64_t> loading_;
  bool finished_ = false;
};

}  // namespace regent
