#pragma once

#include "cluster/loop/event_loop.h"
#include "cluster/quorum/journal.h"

namespace regent::quorum {

/// Writes a journal beside the loop. Updates that arrive during one sync share the next, and a
/// write that fails is tried again until it succeeds.
class JournalWriter {
 public:
  /// `contents` must always hold every update given to save(), and outlive this.
  JournalWriter(EventLoop& loop, std::unique_ptr<Journal> journal, const JournalContents& contents,
                Task on_problem_changed);

  /// `then` runs once these updates and all earlier ones are durable, which may be inside the call.
  void save(std::vector<LogUpdate> updates, bool rewrite, Task then);
  void tick(Duration elapsed);

  /// How long the write under way has taken; none if there is none.
  std::optional<Duration> writing_for() const { return writing_for_; }
  /// Empty unless writes fail or hang.
  const std::string& problem() const { return problem_; }

 private:
  struct Waiting {
    std::vector<LogUpdate> updates;
    bool rewrite = false;
    std::vector<Task> waiters;
  };
  /// Shared with the work beside the loop.
  struct Batch {
    std::vector<LogUpdate> updates;
    std::optional<JournalContents> whole;
    Status status;
  };

  void start();
  void finish();
  void set_problem(std::string problem);

  EventLoop& loop_;
  std::shared_ptr<Journal> journal_;
  const JournalContents& contents_;
  Task on_problem_changed_;
  std::shared_ptr<Batch> running_;    ///< Kept after a failure, for the next attempt.
  std::vector<Task> unblocked_next_;  ///< By the end of running_.
  Waiting waiting_;
  std::optional<Duration> writing_for_;
  std::string problem_;
  Timer retry_;
  Lifetime lifetime_;
};

}  // namespace regent::quorum
