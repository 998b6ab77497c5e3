#pragma once

#include "admin/backend/backend.h"

namespace regent {

struct Polling {
  std::optional<Duration> timeout;  ///< None waits for as long as the cluster can be reached.
  std::string waiting_for;          ///< Completes "timed out waiting for ...".
  Duration interval = 200ms;        ///< The longest pause; the first ones are shorter.
  /// How long to ride out having no broker or no controller before giving up with that error.
  Duration outage = 30s;
};

/// Whether an error may pass by itself, as when a broker restarts or the controller changes.
bool is_transient(ErrorCode code);

/// Calls `attempt`, at least once, until it gives true. Transient errors are ridden out, so it must
/// be safe to repeat; any other error ends the wait. At the deadline it fails as timed_out, or as
/// `unreachable` if no broker answered the last attempt.
Status poll_until(Clock& clock, const Polling& polling,
                  const std::function<Result<bool>()>& attempt);

/// Polls snapshots until one satisfies `reached`, and returns it. Stale ones are passed over.
Result<Snapshot> wait_for_snapshot(Backend& backend, const SnapshotRequest& request,
                                   const Polling& polling,
                                   const std::function<Result<bool>(const Snapshot&)>& reached);

/// Takes a snapshot that is not stale, retrying through a controller change.
Result<Snapshot> current_snapshot(Backend& backend, const SnapshotRequest& request = {});

/// Backend::ask(), repeated through a controller change. Only for a request that does no harm if
/// it is carried out twice.
template <class Request>
Result<typename Request::Reply> ask_with_retry(Backend& backend, const Request& request) {
  typename Request::Reply reply;
  REGENT_TRY(poll_until(backend.clock(), {.waiting_for = "the controller's answer"},
                        [&]() -> Result<bool> {
                          REGENT_ASSIGN(answer, backend.ask(request));
                          reply = std::move(answer);
                          return true;
                        }));
  return reply;
}

}  // namespace regent
