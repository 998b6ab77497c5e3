#pragma once

// Apache Kafka has no reassignment jobs, so the tool drives the moves while it runs. Each step is
// worked out from the cluster, with no saved state, so it can be run again at any point.

#include "admin/backend/backend.h"
#include "admin/operations/move_tracking.h"
#include "admin/plan/progress.h"

namespace regent {

class Pacer;

class ForegroundJob {
 public:
  /// Starts the plan's moves as the concurrency limit allows, and unthrottles each when it ends.
  /// With no throttle given, it reuses the rate of the plan's moves that are already running.
  /// A `pacer`, which must outlive the job, chooses the throttle instead.
  static ForegroundJob running(Backend& backend, StartReassignment request, Pacer* pacer = nullptr);
  /// Only follows the plan's progress, and changes nothing.
  static ForegroundJob watching(Backend& backend, std::vector<Assignment> plan);

  /// Acts on a current snapshot with statuses, and gives the progress. Moves yet to be started
  /// count as queued. Safe to repeat after an error.
  Result<Progress> advance(Snapshot snapshot);
  /// Whether the controller has stopped listing a move that the broker does not yet show as
  /// finished or cancelled. Meanwhile the move counts as running and no other is started.
  bool is_in_doubt() const;
  /// Elects preferred leaders for the finished moves. Call it once nothing is moving.
  Status finish(const Progress& progress);

 private:
  using Stage = MoveStage;
  struct Tracked : TrackedMove {
    bool released = false;
  };

  ForegroundJob(Backend& backend, StartReassignment request, bool acts);
  Status release_ended();
  Status keep_throttle(const Snapshot& snapshot);
  std::vector<Tracked*> next_batch(const Snapshot& snapshot);
  Status pace(const Snapshot& snapshot, std::vector<Tracked*>& batch);
  Status start(const std::vector<Tracked*>& batch);
  Progress progress_in(Snapshot& snapshot) const;
  bool is_halted() const;

  Backend& backend_;
  StartReassignment limits_;  ///< The request, with its partitions removed.
  bool acts_;
  Pacer* pacer_ = nullptr;
  ThrottleWatch throttle_watch_;
  bool has_begun_ = false;
  std::vector<Tracked> moves_;
};

}  // namespace regent
