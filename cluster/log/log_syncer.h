#pragma once

#include <vector>

#include "cluster/log/log_state.h"

namespace regent {

/// Syncs one log beside the loop, one sync at a time; those who ask meanwhile share the next.
class LogSyncer {
 public:
  explicit LogSyncer(LogState& log) : log_(log) {}

  /// Log::sync.
  void sync(Task done);
  /// Syncs a segment that has just filled, so that a power cut leaves only the last to verify.
  void sync_full_segments();

  /// As sync(), but also for the names in the folder as they are now.
  void sync_names(Task done);

  bool has_unsynced() const;
  /// Writes what makes the log quick to open.
  Status prepare_to_close();
  /// Leaves the log synced, unless its files have been since it was prepared; this blocks.
  Status close(bool files_are_synced);

 private:
  struct Job;

  Job plan();
  void start();
  void finish(const Job& job, const Status& outcome);
  Status note_synced(const Job& job);

  LogState& log_;
  bool running_ = false;
  bool wanted_ = false;
  std::vector<Task> waiting_;  ///< For the next sync.
  std::vector<Task> served_;   ///< By the running one.
  Offset running_up_to_ = 0;
};

}  // namespace regent
