#pragma once

#include "admin/backend/backend.h"
#include "admin/serve/jobs/job_store.h"

namespace regent {

/// What the moves and the timed configs act through. It must outlive both.
struct JobContext {
  Backend& kafka;
  JobStore& store;
  std::function<WallTime()> now;
  Callback<HistoryEvent> record;

  /// Takes one snapshot. Fails as no_controller if it is stale, since nothing can be decided on it.
  Result<Snapshot> look(const SnapshotRequest& request) const {
    Result<Snapshot> snapshot = kafka.snapshot(request);
    if (!snapshot || !snapshot->stale) return snapshot;
    return Error{ErrorCode::no_controller,
                 "no controller is answering, so nothing was changed; see regent doctor"};
  }
};

}  // namespace regent
