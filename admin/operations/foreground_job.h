#pragma once

// On Apache Kafka, which has no jobs, the tool does a job's work for as long as it runs. It keeps
// no state of its own: each step is worked out from the cluster, so it can be run again at any
// point.

#include "admin/backend/backend.h"
#include "admin/plan/progress.h"

namespace regent {

class ForegroundJob {
 public:
  /// Starts the plan's moves as there is room for them, and takes each one's throttle off as it
  /// ends. With no throttle given, it keeps to that of the plan's moves that are running.
  static ForegroundJob running(Backend& backend, StartReassignment request);
  /// Changes nothing.
  static ForegroundJob watching(Backend& backend, std::vector<Assignment> plan);

  /// Acts on a current snapshot with statuses, and gives the progress. Moves yet to be started
  /// count as queued. Safe to repeat after an error.
  Result<Progress> advance(Snapshot snapshot);
  /// The controller lists a move no more, and the broker does not yet show whether it finished or
  /// was cancelled. Until it does, the move counts as running and no other is started.
  bool is_in_doubt() const;
  /// Once nothing is under way: the preferred election of the partitions that are in place.
  Status finish(const Progress& progress);

 private:
  enum class Stage { waiting, moving, in_doubt, done, astray, gone };
  struct Tracked {
    Assignment line;
    std::optional<BrokerList> from;  ///< As first seen.
    Stage stage = Stage::waiting;
    Instant doubt_until;
    bool released = false;
  };

  ForegroundJob(Backend& backend, StartReassignment request, bool acts);
  void observe(Tracked& move, const PartitionState* state) const;
  Status release_ended();
  std::vector<Tracked*> next_batch(const Snapshot& snapshot);
  Status start(const Snapshot& snapshot);
  Progress progress_in(Snapshot& snapshot) const;
  bool is_halted() const;

  Backend& backend_;
  StartReassignment limits_;  ///< Without its partitions.
  bool acts_;
  bool has_begun_ = false;
  std::vector<Tracked> moves_;
};

}  // namespace regent
