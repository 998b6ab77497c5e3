#include "admin/operations/checkup.h"

#include <algorithm>

#include "admin/operations/remedies.h"
#include "admin/rules/rules.h"
#include "admin/snapshot_json/document.h"
#include "cluster/base/json.h"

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
  return check_live_snapshot(std::move(snapshot), std::move(options),
                             std::bind_front(&Backend::measure, &backend));
}

Result<Checkup> check_live_snapshot(Snapshot snapshot, DiagnoseOptions options,
                                    const SnapshotMeasurer& measure) {
  REGENT_TRY(rules_of(snapshot)->require_understood());
  Checkup checkup = check_for_outages(std::move(snapshot), options);
  if (reason_to_stop(checkup)) return checkup;
  measure(everything_for_checks(options.topic), checkup.snapshot);
  options.why_unmeasured = "the cluster did not tell what it takes";
  checkup.diagnosis = diagnosis_of(checkup.snapshot, options);
  return checkup;
}

bool is_healthy(const std::vector<Finding>& findings) {
  return std::ranges::count(findings, Severity::note, &Finding::severity) == std::ssize(findings);
}

Json checkup_json(const Snapshot& snapshot, const Diagnosis& diagnosis,
                  const TimeWriter& write_time) {
  Json findings = Json::array();
  for (const Finding& finding : diagnosis.findings) {
    Json entry = as_json(finding);
    for (std::size_t at = 0; at < finding.options.size(); ++at) {
      entry["options"][at]["automatic"] = is_automatic(finding.options[at]);
    }
    findings.push_back(std::move(entry));
  }
  Json document = Json::object();
  document["healthy"] = is_healthy(diagnosis.findings);
  document["cluster_id"] = snapshot.metadata.cluster.id;
  document["taken_at"] = as_json(snapshot.taken_at);
  document["answered_by"] = as_json(snapshot.answered_by);
  document["controller"] = raw(snapshot.controller.value_or(no_broker_id));
  document["stale"] = snapshot.stale;
  document["unreachable"] = as_json(snapshot.unreachable);
  document["findings"] = std::move(findings);
  document["ignored"] = diagnosis.ignored;
  document["not_checked"] = as_json(diagnosis.not_checked);
  document["checklist"] = as_json(checklist(snapshot, write_time, diagnosis.not_checked));
  return document;
}

}  // namespace regent
