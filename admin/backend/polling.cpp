#include "admin/backend/polling.h"

#include <algorithm>
#include <thread>

namespace regent {

Clock& real_clock() {
  class RealClock final : public Clock {
    Instant now() override { return std::chrono::steady_clock::now(); }
    void sleep_until(Instant time) override { std::this_thread::sleep_until(time); }
  };
  static RealClock clock;
  return clock;
}

namespace {

/// Most changes settle within a few round trips, so the pauses start short and double.
constexpr Duration first_poll_pause = 10ms;

}  // namespace

bool is_transient(ErrorCode code) {
  return code == ErrorCode::unreachable || code == ErrorCode::no_controller ||
         code == ErrorCode::store_unavailable || code == ErrorCode::outcome_unknown ||
         code == ErrorCode::timed_out || code == ErrorCode::fenced;
}

Status poll_until(Clock& clock, const Polling& polling,
                  const std::function<Result<bool>()>& attempt) {
  const Instant deadline = polling.timeout ? clock.now() + *polling.timeout : Instant::max();
  Instant last_answer = clock.now();
  for (Duration pause = first_poll_pause;; pause = std::min(pause * 2, polling.interval)) {
    const Result<bool> reached = attempt();
    const Instant now = clock.now();
    if (reached) {
      if (*reached) return {};
      last_answer = now;
    } else if (!is_transient(reached.error().code) || now - last_answer >= polling.outage) {
      return reached.error();
    }
    if (now >= deadline) {
      if (!reached && reached.error().code == ErrorCode::unreachable) return reached.error();
      return fail(ErrorCode::timed_out, "timed out waiting for {}{}", polling.waiting_for,
                  reached ? "" : ": " + reached.error().message);
    }
    clock.sleep_until(std::min<Instant>(now + pause, deadline));
  }
}

Result<Snapshot> wait_for_snapshot(Backend& backend, const SnapshotRequest& request,
                                   const Polling& polling,
                                   const std::function<Result<bool>(const Snapshot&)>& reached) {
  Snapshot latest;
  REGENT_TRY(poll_until(backend.clock(), polling, [&]() -> Result<bool> {
    REGENT_ASSIGN(snapshot, backend.snapshot(request));
    if (snapshot.stale) return fail(ErrorCode::no_controller, "no controller is answering");
    latest = std::move(snapshot);
    return reached(latest);
  }));
  return latest;
}

Result<Snapshot> current_snapshot(Backend& backend, const SnapshotRequest& request) {
  return wait_for_snapshot(backend, request, {.waiting_for = "a controller"},
                           [](const Snapshot&) { return true; });
}

}  // namespace regent
