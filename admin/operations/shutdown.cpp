#include "admin/operations/shutdown.h"

#include "admin/diagnose/impact_report.h"
#include "admin/diagnose/wording.h"
#include "admin/operations/ask_patiently.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

bool run_has_ended(const Metadata& now, const BrokerRecord& seen) {
  const BrokerRecord* record = now.broker(seen.id);
  return record == nullptr || !record->is_up() ||
         has_restarted(*record, seen.incarnation, seen.run);
}

}  // namespace

Result<Snapshot> current_snapshot(Backend& backend, const SnapshotRequest& request) {
  return wait_for_snapshot(backend, request, {.waiting_for = "a controller"},
                           [](const Snapshot&) { return true; });
}

Result<Impact> check_stop(Backend& backend, const BrokerList& brokers) {
  if (!backend.can(Capability::remote_shutdown)) {
    REGENT_ASSIGN(snapshot, current_snapshot(backend, {.brief = true}));
    return foresee_loss(snapshot, brokers);
  }
  REGENT_ASSIGN(verdict, ask_patiently(backend, StopBrokers{.brokers = brokers, .dry_run = true}));
  return std::move(verdict.impact);
}

std::string summarise_harm(const BrokerList& brokers, const Impact& impact) {
  std::vector<std::string> harms;
  if (!impact.offline.empty()) {
    harms.push_back(
        fmt::format("take {} offline", counted(std::ssize(impact.offline), "partition")));
  }
  if (!impact.under_min_isr.empty()) {
    harms.push_back(fmt::format("stop acks=all writes to {}",
                                counted(std::ssize(impact.under_min_isr), "partition")));
  }
  if (impact.quorum_lost) harms.emplace_back("leave the metadata quorum without a majority");
  return fmt::format("stopping {} would {}", name_brokers(brokers), join(harms, " and "));
}

bool has_restarted(const BrokerRecord& now, Incarnation seen_incarnation, RunId seen_run) {
  // A broker that was wrongly suspected is admitted again without having restarted.
  return now.incarnation != seen_incarnation && (now.run.is_zero() || now.run != seen_run);
}

Result<StopVerdict> request_stop(Backend& backend, const BrokerRecord& broker, bool force,
                                 Duration timeout) {
  std::optional<StopVerdict> latest;
  bool may_have_acted = false;
  const Polling polling{.timeout = timeout, .waiting_for = "the controller's answer"};
  const Status decided = poll_until(polling, [&]() -> Result<bool> {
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
  return poll_until(polling, [&]() -> Result<bool> {
    const Result<Snapshot> snapshot = backend.snapshot({});
    if (snapshot) return run_has_ended(snapshot->metadata, seen);
    if (last && snapshot.error().code == ErrorCode::unreachable) return true;
    return snapshot.error();
  });
}

}  // namespace regent
