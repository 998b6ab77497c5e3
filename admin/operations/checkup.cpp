#include "admin/operations/checkup.h"

#include <algorithm>

#include "admin/rules/rules.h"

namespace regent {
namespace {

/// Why the second stage should not run, if it should not. Each silent broker would cost it seconds.
std::optional<std::string> reason_to_stop(const Checkup& first) {
  const Snapshot& snapshot = first.snapshot;
  if (std::ranges::count(first.diagnosis.findings, Severity::critical, &Finding::severity) > 0) {
    return "left until nothing is critical";
  }
  if (snapshot.stale) return "left until a controller answers";
  const BrokerList silent = without(snapshot.unreachable, snapshot.without_listener);
  if (silent.empty()) return std::nullopt;
  return fmt::format("left until {} {}", name_brokers(silent),
                     agreeing(silent, "answers", "answer"));
}

Checkup check_for_outages(Snapshot snapshot, DiagnoseOptions options) {
  Checkup checkup{std::move(snapshot)};
  checkup.diagnosis = diagnosis_of(checkup.snapshot, options);
  if (auto reason = reason_to_stop(checkup)) {
    options.why_unmeasured = *std::move(reason);
    checkup.diagnosis = diagnosis_of(checkup.snapshot, options);
  }
  return checkup;
}

/// What the first stage would have seen of the live cluster.
Snapshot without_measurements(Snapshot snapshot) {
  snapshot.activity.reset();
  snapshot.signals.reset();
  for (auto& [name, observed] : snapshot.observed) {
    observed.bytes_in_per_second.reset();
    observed.bytes_out_per_second.reset();
  }
  return snapshot;
}

}  // namespace

SnapshotRequest everything_for_checks(std::optional<std::string> topic) {
  SnapshotRequest request{.statuses = true, .topic = std::move(topic)};
  request.signals = true;
  request.rates_over = default_rate_window;
  request.groups = true;
  request.watch = {1s, 1s};
  return request;
}

Checkup check_snapshot(Snapshot snapshot, const DiagnoseOptions& options) {
  Checkup first = check_for_outages(without_measurements(snapshot), options);
  if (reason_to_stop(first)) return first;
  Diagnosis diagnosis = diagnosis_of(snapshot, options);
  return {std::move(snapshot), std::move(diagnosis)};
}

Result<Checkup> check_cluster(Backend& backend, DiagnoseOptions options) {
  REGENT_ASSIGN(snapshot, backend.snapshot({.statuses = true, .topic = options.topic}));
  REGENT_TRY(rules_of(snapshot)->require_understood());
  Checkup checkup = check_for_outages(std::move(snapshot), options);
  if (reason_to_stop(checkup)) return checkup;
  if (Result<Snapshot> full = backend.snapshot(everything_for_checks(options.topic))) {
    checkup.snapshot = *std::move(full);
    options.why_unmeasured = "the cluster did not tell what it takes";
  } else {
    options.why_unmeasured = full.error().message;
  }
  checkup.diagnosis = diagnosis_of(checkup.snapshot, options);
  return checkup;
}

}  // namespace regent
