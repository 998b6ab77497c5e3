#pragma once

#include "admin/operations/shutdown.h"
#include "cli/framework/context.h"

namespace regent {

/// --snapshot, or else the cluster as its controller has it now; never a stale view.
inline Result<Snapshot> snapshot_to_act_on(Context& context, const SnapshotRequest& request = {}) {
  if (context.offline()) return context.snapshot(request);
  REGENT_ASSIGN(backend, context.backend());
  return current_snapshot(*backend, request);
}

}  // namespace regent
