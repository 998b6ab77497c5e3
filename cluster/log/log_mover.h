#pragma once

#include <map>

#include "cluster/log/log_state.h"
#include "cluster/replica/rates.h"

namespace regent {

/// Moves logs between the broker's directories, one at a time, while they are in use. It copies a
/// log's files beside the loop until little is left, then copies the rest and switches over in one
/// turn of the loop. docs/formats.md gives the steps, and what a start after each of them finds.
class LogMover {
 public:
  /// `rate` is LogStore::Handlers::move_rate.
  LogMover(LogContext& context, std::function<std::optional<std::int64_t>()> rate)
      : context_(context), rate_(std::move(rate)), bucket_(context.loop.now()) {}

  /// Replaces any earlier move of the log. Errors: disk_full, io_error.
  Status move(LogState& log, LogDirectory& to);
  /// Queues a log whose `destination` is set.
  void enqueue(LogState& log);
  /// Ends the log's move, if it has one, and deletes what is left of the copy. Call it before the
  /// log is removed.
  void end_move(LogState& log);

 private:
  struct Step;

  void go_on_after(Duration delay);
  void go_on();
  /// Lists the next `most_bytes` to copy, and counts them as copied.
  Result<Step> plan(LogState& log, std::int64_t most_bytes);
  void start(Step step);
  Status finish(LogState& log, const Step& step);
  Status switch_over(LogState& log);
  void give_up(LogState& log, const Error& why);

  LogContext& context_;
  std::function<std::optional<std::int64_t>()> rate_;
  TokenBucket bucket_;
  std::map<PartitionKey, LogState*> queue_;
  LogState* current_ = nullptr;
  std::int64_t last_step_bytes_ = 0;  ///< The most that the current move may copy on the loop.
  bool step_is_running_ = false;
  Timer timer_;
  Lifetime lifetime_;
};

}  // namespace regent
