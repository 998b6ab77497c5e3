#include "admin/server/page_answers.h"

#include "admin/monitor/dashboard.h"
#include "admin/monitor/replayed_trend.h"
#include "admin/records/leader_queries.h"

namespace regent {
namespace {

/// Long enough to last until the next one, while a page is open.
constexpr Duration measurement_lifetime = 60s;
/// An event can be recorded after a later one, so the timeline is made afresh this often.
constexpr Duration timeline_lifetime = 20s;

Dashboard watched_dashboard_of(const WatchedCluster& watched, WallTime now) {
  Dashboard all = watched.snapshot ? dashboard_of(*watched.snapshot) : Dashboard{};
  all.measured_at = watched.offsets.read_at;
  const bool is_first_under_way = !watched.offsets.read_at && !watched.offsets.failing_since;
  all.stale =
      watched.metadata.is_stale(now) || (watched.offsets.is_stale(now) && !is_first_under_way);
  return all;
}

}  // namespace

Result<HttpResponse> PageAnswers::overview(const ApiCall& call) {
  return overview_.get([&]() -> Result<HttpResponse> {
    const auto watched = call.cluster.watched();
    if (!watched) return overview_from_broker(call);
    Overview latest = overview_of(*watched, wall_time_now());
    // The state folder names the cluster before it has answered.
    if (!watched->snapshot) {
      REGENT_ASSIGN(known, call.cluster.identify());
      latest.cluster_id = known.cluster_id;
      latest.kind = known.kind;
    }
    refresh_timeline(call, latest);
    latest.timeline = timeline_;
    return json_response(latest);
  });
}

Result<HttpResponse> PageAnswers::dashboard(const ApiCall& call) {
  const auto watched = call.cluster.watched();
  if (!watched) return measured_dashboard_.get([&] { return measure_from_broker(call); });
  return watched_dashboard_.get(
      [&] { return json_response(watched_dashboard_of(*watched, wall_time_now())); });
}

Result<HttpResponse> PageAnswers::trend(const ApiCall& call) {
  const auto watched = call.cluster.watched();
  if (!watched) return replayed_trend_.get([&] { return trend_from_broker(call); });
  const Trend none;
  return json_response(
      charts_of((watched->trend ? *watched->trend : none).samples(), wall_time_now()));
}

/// Keeps the timeline that it has if the history cannot be read.
void PageAnswers::refresh_timeline(const ApiCall& call, const Overview& latest) {
  // A Regent cluster keeps its own history, and asking it now would hold up the page.
  if (latest.watch->out_of_reach && latest.store) return;
  const auto backend = call.reading();
  if (!backend) return;
  const Instant now = std::chrono::steady_clock::now();
  // The whole history is tens of megabytes, so first see whether it has grown.
  if (last_event_ && now - timeline_made_ < timeline_lifetime) {
    const auto news = (*backend)->history({.since = *last_event_ + 1ms});
    if (!news || news->empty()) return;
  }
  const auto history = (*backend)->history({});
  if (!history || history->empty()) return;
  timeline_ = timeline_of(*history);
  last_event_ = history->back().time;
  timeline_made_ = now;
}

Result<HttpResponse> PageAnswers::overview_from_broker(const ApiCall& call) {
  REGENT_ASSIGN(backend, call.reading());
  REGENT_ASSIGN(snapshot, backend->snapshot({.statuses = true}));
  Diagnosis diagnosis = diagnosis_of(snapshot, {});
  if (const auto measured = recent_measurement()) {
    add_measured_findings(diagnosis, measured->diagnosis);
  }
  Overview latest = overview_of(snapshot, diagnosis);
  if (snapshot.can(Capability::history)) {
    REGENT_ASSIGN(history, backend->history({}));
    latest.timeline = timeline_of(history);
  }
  return json_response(latest);
}

Result<HttpResponse> PageAnswers::measure_from_broker(const ApiCall& call) {
  REGENT_ASSIGN(backend, call.reading());
  REGENT_ASSIGN(snapshot, backend->snapshot({.groups = true}));
  const TrendSample all = trend_sample_of(snapshot);
  auto measured =
      std::make_shared<const Measured>(Measured{std::chrono::steady_clock::now(),
                                                diagnosis_of(snapshot, {}),
                                                {.bytes_in_per_second = all.bytes_in_per_second,
                                                 .bytes_out_per_second = all.bytes_out_per_second,
                                                 .lag_records = all.lag_records}});
  HttpResponse response = json_response(dashboard_of(snapshot));
  const std::lock_guard lock(mutex_);
  measured_ = std::move(measured);
  return response;
}

Result<HttpResponse> PageAnswers::trend_from_broker(const ApiCall& call) {
  REGENT_ASSIGN(backend, call.reading());
  REGENT_ASSIGN(snapshot, backend->snapshot({}));
  REGENT_ASSIGN(history, backend->history({}));
  const WallTime now = snapshot.taken_at.value_or(wall_time_now());
  if (const auto measured = recent_measurement()) {
    TrendSample sample = measured->load;
    sample.time = now;
    load_.add(sample);
  }
  std::vector<TrendSample> samples = replay_trend(snapshot, history, started_);
  samples.insert(samples.end(), load_.samples().begin(), load_.samples().end());
  return json_response(charts_of(samples, now));
}

std::shared_ptr<const PageAnswers::Measured> PageAnswers::recent_measurement() {
  const std::lock_guard lock(mutex_);
  if (measured_ && std::chrono::steady_clock::now() - measured_->ended > measurement_lifetime) {
    measured_.reset();
  }
  return measured_;
}

}  // namespace regent
