#pragma once

// Not for use outside this folder.

#include "admin/snapshot/snapshot.h"
#include "cluster/controller/decisions.h"

namespace regent {

/// What Regent's controller would say to `request` if it had `metadata`. Kafka's rules use it too,
/// for the checks that any controller makes, so that both kinds of cluster refuse in the same
/// words.
template <class Request>
Result<typename Request::Reply> dry_run_on(const Snapshot& snapshot, Metadata metadata,
                                           Request request) {
  request.dry_run = true;
  ControllerState state{.metadata = std::move(metadata)};
  const BrokerRecord* broker =
      snapshot.answered_by ? state.metadata.broker(*snapshot.answered_by) : nullptr;
  BrokerSettings settings = broker != nullptr
                                ? broker_settings(state.metadata, broker->id, broker->file_configs)
                                : BrokerSettings();
  settings.rehearses_kafka = snapshot.is_kafka();
  Draft draft(state, settings, WallTime(), UuidBits());
  return decide(draft, request, Principal());
}

template <class Request>
Result<typename Request::Reply> dry_run_on(const Snapshot& snapshot, Request request) {
  return dry_run_on(snapshot, snapshot.metadata, std::move(request));
}

}  // namespace regent
