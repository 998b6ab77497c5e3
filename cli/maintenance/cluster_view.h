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

/// What could make a verdict on losing `lost` too kind on Apache Kafka.
inline void warn_of_doubts(Context& context, const Snapshot& snapshot, const BrokerList& lost) {
  if (!snapshot.is_kafka()) return;
  for (const BrokerId id : without(snapshot.unreachable, lost)) {
    context.warn(
        fmt::format("broker {} counts as up because Kafka lists it, but it did not answer", id));
  }
}

}  // namespace regent
