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

  /// Like sync(), but also makes the folder's current file names durable.
  void sync_names(Task done);

  bool has_unsynced() const;
  /// Writes the checkpoint and indexes that make the log quick to reopen.
  Status prepare_to_close();
  /// Syncs the log, unless `files_are_synced` since prepare_to_close(). This blocks.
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
  std::vector<Task> waiting_;  ///< Callers that wait for the next sync.
  std::vector<Task> served_;   ///< Callers that the running sync covers.
  Offset running_up_to_ = 0;
};

}  // namespace regent
