// The routes that may measure the cluster: snapshots, load and the doctor's findings.

#include "admin/monitor/usage_report.h"
#include "admin/monitor/watched.h"
#include "admin/operations/checkup.h"
#include "admin/records/leader_queries.h"
#include "admin/server/query.h"
#include "admin/server/route.h"
#include "admin/server/shared_reads.h"
#include "admin/snapshot/activity.h"
#include "admin/snapshot/measurements.h"
#include "admin/snapshot/views.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "cluster/base/text.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

/// A measurement asks every leader about every log, and takes seconds.
constexpr SharedReadLimits measuring_limits{
    .most_running = 2, .most_callers = 16, .longest_wait = 30s};
/// Enough that a few dashboards cost the cluster little.
constexpr Duration default_measurement_age = 30s;

using MeasuredSnapshots = SharedReads<Snapshot>;

std::optional<Duration> window_parameter(Query& query) {
  return query.duration("window_ms", 1s, 24h * 366);
}

std::optional<Duration> max_age_parameter(Query& query) {
  return query.duration("max_age_ms", 0s, 1h);
}

/// The connection goes back to the pool before the caller goes on.
Result<Snapshot> own_snapshot(const ApiCall& call, const SnapshotRequest& wanted) {
  REGENT_ASSIGN(backend, call.reading());
  return backend->snapshot(wanted);
}

Result<MeasuredSnapshots::Shared> shared_snapshot(const ApiCall& call, MeasuredSnapshots& measured,
                                                  const SnapshotRequest& wanted, Duration max_age) {
  const Json key = {audience_of(call.caller), as_json(wanted.topic),
                    as_json(wanted.job),      as_json(wanted.rates_over),
                    wanted.statuses,          wanted.brief,
                    wanted.probe_brokers,     wanted.groups,
                    wanted.signals,           wanted.watch.least.count(),
                    wanted.watch.most.count()};
  return measured.get(dump_json(key), max_age, [&] { return own_snapshot(call, wanted); });
}

/// What `regent serve` holds, if it is keeping up with the cluster. Otherwise null.
std::shared_ptr<const WatchedCluster> current_watch(const ApiCall& call) {
  std::shared_ptr<const WatchedCluster> watched = call.cluster.watched();
  if (!watched || !watched->snapshot || !watched->snapshot->activity) return nullptr;
  const WallTime now = wall_time_now();
  const bool is_behind = watched->metadata.is_stale(now) || watched->details.is_stale(now) ||
                         watched->offsets.is_stale(now);
  return is_behind ? nullptr : watched;
}

Result<HttpResponse> get_snapshot(const ApiCall& call, MeasuredSnapshots& measured) {
  Query query(call.request);
  SnapshotRequest wanted{.statuses = query.boolean("statuses").value_or(true),
                         .topic = query.text("topic")};
  if (const auto id = query.number("job")) wanted.job = JobId{*id};
  wanted.brief = query.boolean("brief").value_or(false);
  wanted.probe_brokers = query.boolean("probe_brokers").value_or(false);
  wanted.rates_over = window_parameter(query);
  wanted.groups = query.boolean("groups").value_or(false);
  wanted.signals = query.boolean("signals").value_or(false);
  WatchTime& watch = wanted.watch;
  const Duration longest_watch = watch.most;
  watch.least = query.duration("least_watch_ms", 0s, longest_watch).value_or(watch.least);
  watch.most = query.duration("most_watch_ms", watch.least, longest_watch).value_or(watch.most);
  const Duration max_age = max_age_parameter(query).value_or(0s);
  REGENT_TRY(query.finish());
  if (wanted.measures() || wanted.signals) {
    REGENT_ASSIGN(shared, shared_snapshot(call, measured, wanted, max_age));
    return HttpResponse{.body = snapshot_to_json(*shared)};
  }
  REGENT_ASSIGN(snapshot, own_snapshot(call, wanted));
  return HttpResponse{.body = snapshot_to_json(snapshot)};
}

/// A broker that has not joined its cluster knows nothing, which must not read as no load.
Status require_known_cluster(const Snapshot& snapshot, const std::optional<std::string>& topic) {
  if (snapshot.metadata.brokers.empty() && snapshot.answered_by)
    return not_joined(*snapshot.answered_by);
  if (topic) REGENT_TRY(find_topic(snapshot.metadata, *topic));
  return {};
}

Result<HttpResponse> get_load(const ApiCall& call, MeasuredSnapshots& measured) {
  Query query(call.request);
  const std::optional<std::string> topic = query.text("topic");
  const UsageQuery sums{
      query.choice<UsageKind>("by").value_or(UsageKind::topics), query.choice<UsageOrder>("sort"),
      static_cast<std::size_t>(query.number("limit").value_or(0)), topic.has_value()};
  const std::optional<Duration> window = window_parameter(query);
  const std::optional<Duration> max_age = max_age_parameter(query);
  REGENT_TRY(query.finish());
  if (topic && sums.kind == UsageKind::brokers) {
    return fail(ErrorCode::invalid_input,
                "the load by brokers is of all topics, so it takes no topic");
  }
  MeasuredSnapshots::Shared snapshot;
  const auto watched = window || max_age ? nullptr : current_watch(call);
  if (watched && (!topic || watched->snapshot->metadata.topic(*topic) != nullptr)) {
    snapshot = topic ? std::make_shared<const Snapshot>(narrowed_to(*watched->snapshot, *topic))
                     : watched->snapshot;
  } else {
    const SnapshotRequest wanted{
        .topic = topic, .rates_over = window.value_or(default_rate_window), .groups = true};
    REGENT_ASSIGN(
        shared, shared_snapshot(call, measured, wanted, max_age.value_or(default_measurement_age)));
    snapshot = shared;
  }
  REGENT_TRY(require_known_cluster(*snapshot, topic));
  return json_response(usage_report_json(usage_report(*snapshot, sums), *snapshot));
}

/// Each is CODE or CODE:TOPIC.
Result<IgnoreList> ignore_list_of(const std::vector<std::string>& words) {
  IgnoreList ignored;
  for (const std::string& word : words) {
    const std::size_t colon = word.find(':');
    const auto code = enum_named<FindingCode>(word.substr(0, colon));
    if (!code) {
      return fail(ErrorCode::invalid_input, "ignore: '{}' is not a finding code. They are: {}",
                  printable(word.substr(0, colon)), enum_names(FindingCode{}));
    }
    if (colon == std::string::npos) {
      ignored.codes.insert(*code);
    } else if (is_about_topics(*code)) {
      ignored.topics.emplace(*code,
                             [name = word.substr(colon + 1)](auto topic) { return topic == name; });
    } else {
      return fail(ErrorCode::invalid_input,
                  "ignore: {} is not about a topic, so give the code alone", name_of(*code));
    }
  }
  return ignored;
}

HttpResponse findings_response(const Snapshot& snapshot, const Diagnosis& diagnosis,
                               std::optional<WallTime> measured_at) {
  Json document = checkup_json(snapshot, diagnosis, DiagnoseOptions().write_time);
  document["measured_at"] = as_json(measured_at);
  return json_response(document);
}

/// Outages are judged by a snapshot of this call's own. Only the measurements are shared.
Result<HttpResponse> get_findings(const ApiCall& call, MeasuredSnapshots& measured) {
  Query query(call.request);
  const std::optional<std::string> topic = query.text("topic");
  const std::vector<std::string> ignore = query.texts("ignore");
  const std::optional<Duration> max_age = max_age_parameter(query);
  REGENT_TRY(query.finish());
  REGENT_ASSIGN(ignored, ignore_list_of(ignore));
  const auto watched = topic || max_age || !ignore.empty() ? nullptr : current_watch(call);
  if (watched && !watched->warnings.is_stale(wall_time_now())) {
    return findings_response(*watched->snapshot, *watched->diagnosis, watched->warnings.read_at);
  }
  REGENT_ASSIGN(taken, own_snapshot(call, {.statuses = true, .topic = topic}));
  if (topic && !taken.metadata.brokers.empty()) REGENT_TRY(find_topic(taken.metadata, *topic));
  std::optional<WallTime> measured_at;
  const auto measure = [&](const SnapshotRequest& wanted, Snapshot& snapshot) {
    const auto shared =
        shared_snapshot(call, measured, wanted, max_age.value_or(default_measurement_age));
    if (!shared) return mark_unmeasured(wanted, shared.error().message, snapshot);
    add_measurements(**shared, snapshot);
    measured_at = (*shared)->taken_at;
  };
  REGENT_ASSIGN(checkup,
                check_live_snapshot(std::move(taken),
                                    {.topic = topic, .ignored = std::move(ignored)}, measure));
  return findings_response(checkup.snapshot, checkup.diagnosis, measured_at);
}

}  // namespace

std::vector<Route> measured_routes() {
  const auto measured = std::make_shared<MeasuredSnapshots>(measuring_limits);
  const auto sharing = [&measured](auto* answer) {
    return [measured, answer](const ApiCall& call) { return answer(call, *measured); };
  };
  return {{"GET", "/v1/snapshot", sharing(get_snapshot)},
          {"GET", "/v1/load", sharing(get_load)},
          {"GET", "/v1/findings", sharing(get_findings)}};
}

}  // namespace regent
