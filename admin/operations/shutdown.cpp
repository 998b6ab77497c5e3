#include "admin/operations/shutdown.h"

#include "admin/backend/polling.h"

namespace regent {
namespace {

bool run_has_ended(const Metadata& now, const BrokerRecord& seen) {
  const BrokerRecord* record = now.broker(seen.id);
  return record == nullptr || !record->is_up() ||
         record->has_restarted_since(seen.incarnation, seen.run);
}

}  // namespace

Result<LossVerdict> check_stop(Backend& backend, const Snapshot& snapshot,
                               const BrokerList& brokers) {
  LossVerdict verdict = foresee_loss(snapshot, brokers);
  if (snapshot.stale || !backend.can(Capability::remote_shutdown)) return verdict;
  REGENT_ASSIGN(answer, ask_with_retry(backend, StopBrokers{.brokers = brokers, .dry_run = true}));
  verdict.impact = std::move(answer.impact);
  return verdict;
}

Result<StopVerdict> request_stop(Backend& backend, const BrokerRecord& broker, bool force,
                                 Duration timeout) {
  std::optional<StopVerdict> latest;
  bool may_have_acted = false;
  const Polling polling{.timeout = timeout, .waiting_for = "the controller's answer"};
  const Status decided = poll_until(backend.clock(), polling, [&]() -> Result<bool> {
    if (may_have_acted) {
      // A service manager may have started it again already, and that run must be left alone.
      REGENT_ASSIGN(snapshot, backend.snapshot({}));
      if (run_has_ended(snapshot.metadata, broker)) {
        latest = StopVerdict{.stopping = true};
        return true;
      }
    }
    latest.reset();
    auto verdict = backend.ask(StopBrokers{.brokers = {broker.id}, .force = force});
    may_have_acted = !verdict;
    if (!verdict) return verdict.error();
    latest = std::move(*verdict);
    return latest->stopping || !latest->impact.waiting_helps();
  });
  if (!latest) return decided.error();
  return std::move(*latest);
}

Status wait_until_stopped(Backend& backend, const Metadata& before, BrokerId broker,
                          Duration timeout) {
  const BrokerRecord& seen = *before.broker(broker);
  const bool last = without(before.live_brokers(), {broker}).empty();
  const Polling polling{.timeout = timeout,
                        .waiting_for = fmt::format("broker {} to stop", broker)};
  return poll_until(backend.clock(), polling, [&]() -> Result<bool> {
    const Result<Snapshot> snapshot = backend.snapshot({});
    if (snapshot) return run_has_ended(snapshot->metadata, seen);
    if (last && snapshot.error().code == ErrorCode::unreachable) return true;
    return snapshot.error();
  });
}

}  // namespace regent
