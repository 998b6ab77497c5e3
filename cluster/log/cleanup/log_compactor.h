#pragma once

#include "cluster/log/cleanup/compaction_pass.h"

namespace regent {

/// Decides when one log is compacted, and swaps in what a CompactionPass writes.
class LogCompactor {
 public:
  explicit LogCompactor(LogState& log) : log_(log) {}
  ~LogCompactor();

  /// Closes the last segment if its records have waited long enough.
  Status roll_if_old(const Compaction& policy);
  /// Log::compact.
  bool start_if_due(const Compaction& policy, Offset held_by_all, const Task& done);
  bool is_running() const { return pass_ != nullptr; }

 private:
  struct Step;

  /// How many of the first segments may be compacted.
  std::size_t settled_segments(const Compaction& policy) const;
  bool is_dirty_enough(std::size_t segments, const Compaction& policy) const;
  void run_step(bool learn_keys, const Task& done);
  /// True if there is more to do.
  Result<bool> take_step(Step& step);
  void give_up(const Error& why);

  LogState& log_;
  std::shared_ptr<CompactionPass> pass_;
  std::int64_t freed_bytes_ = 0;
  std::optional<TombstoneExpiry> tombstone_expiry_;  ///< Unset until this run first checks the log.
};

}  // namespace regent
