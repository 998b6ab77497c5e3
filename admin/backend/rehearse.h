#pragma once

#include "admin/snapshot/snapshot.h"
#include "cluster/controller/decisions.h"

namespace regent {

/// What Regent's controller would say to `request`, so that both kinds of cluster refuse alike.
template <class Request>
Result<typename Request::Reply> rehearse_on(const Snapshot& snapshot, Request request) {
  request.dry_run = true;
  ControllerState state{.metadata = snapshot.metadata};
  const BrokerRecord* broker =
      snapshot.answered_by ? snapshot.metadata.broker(*snapshot.answered_by) : nullptr;
  const BrokerSettings settings =
      broker != nullptr ? broker_settings(state.metadata, broker->id, broker->file_configs)
                        : BrokerSettings();
  Draft draft(state, settings, WallTime(), UuidBits());
  return decide(draft, request, Principal());
}

}  // namespace regent
