#include <doctest/doctest.h>

#include <algorithm>

#include "admin/monitor/overview.h"
#include "admin/monitor/replayed_trend.h"
#include "admin/monitor/served_metrics.h"
#include "admin/snapshot/activity.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr WallTime noon{std::chrono::hours(24 * 20'000 + 12)};
constexpr BrokerId one{1};
constexpr BrokerId two{2};
constexpr BrokerId three{3};

/// Broker 3 is down. Topic t has a partition that is well, one that is offline, and one moving.
Snapshot troubled_cluster() {
  Snapshot snapshot{.taken_at = noon, .kind = ClusterKind::apache_kafka};
  for (const BrokerId id : {one, two, three}) snapshot.metadata.brokers[id] = {.id = id};
  snapshot.metadata.brokers[three].liveness = Liveness::down;
  snapshot.metadata.topics["t"] = {
      .name = "t",
      .partitions = {{.replicas = {one, two}, .leader = one, .isr = {one, two}},
                     {.replicas = {three}},
                     {.replicas = {one, two},
                      .leader = one,
                      .isr = {one},
                      .reassignment = Reassignment{.original = {one}, .target = {one, two}}}}};
  snapshot.observed[{"t", 0}] = {.start_offset = 3, .end_offset = 50};
  const GroupProgress known{.topic = "t", .committed = 40, .lag = 10, .lag_ms = 2500ms};
  const GroupProgress unknown{.topic = "t", .partition = 1, .committed = 5};
  snapshot.activity = std::make_shared<const Activity>(Activity{
      .groups = std::vector<GroupActivity>{{.name = "bell\a", .members = 1, .offsets = {known}},
                                           {.name = "bell\\x07", .offsets = {known}},
                                           {.name = "blind", .offsets = {unknown}},
                                           {.name = "part", .offsets = {known, unknown}}}});
  return snapshot;
}

WatchedCluster watching(Snapshot snapshot) {
  const Freshness fresh{.period = 2s, .read_at = noon};
  const Finding stalled{
      .code = FindingCode::consumer_stalled, .partitions = {{"t", 0}}, .group = "g"};
  return {.snapshot = std::make_shared<const Snapshot>(std::move(snapshot)),
          .diagnosis = std::make_shared<const Diagnosis>(Diagnosis{{stalled}}),
          .metadata = fresh,
          .details = fresh,
          .offsets = fresh,
          .warnings = fresh};
}

/// The value of a series, or "none".
std::string sample_in(const std::string& text, const std::string& series) {
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(series + " ")) return std::string(line.substr(series.size() + 1));
  }
  return "none";
}

void check_samples(const std::string& text, const std::map<std::string, std::string>& wanted) {
  for (const auto& each : wanted) {
    CHECK_MESSAGE(sample_in(text, each.first) == each.second, each.first);
  }
}

constexpr const char* stalled_series =
    R"(regent_finding{code="consumer_stalled",severity="warning",brokers="",topic="t",group="g"})";

TEST_CASE("kafka_exporter's series mean what they mean there, and unknown is not zero") {
  check_samples(
      served_metrics_text(watching(troubled_cluster()), noon),
      {{"kafka_brokers", "2"},
       {R"(kafka_topic_partition_leader{topic="t",partition="0"})", "1"},
       {R"(kafka_topic_partition_leader{topic="t",partition="1"})", "none"},
       {R"(kafka_topic_partition_leader_is_preferred{topic="t",partition="1"})", "0"},
       {R"(kafka_topic_partition_under_replicated_partition{topic="t",partition="2"})", "1"},
       {"regent_under_replicated_partitions", "0"},
       {R"(kafka_topic_partition_current_offset{topic="t",partition="0"})", "50"},
       {R"(kafka_topic_partition_current_offset{topic="t",partition="1"})", "none"},
       {R"(kafka_consumergroup_current_offset_sum{consumergroup="part",topic="t"})", "45"},
       {R"(kafka_consumergroup_lag_sum{consumergroup="part",topic="t"})", "10"},
       {R"(kafka_consumergroup_lag_sum{consumergroup="blind",topic="t"})", "none"},
       {R"(regent_group_lag_records{group="part",topic="t"})", "none"},
       {R"(regent_group_lags_omitted{cause="unknown"})", "2"},
       {R"(regent_group_lag_seconds{group="bell\\x07",topic="t"})", "2.5"},
       {R"x(regent_group_lag_records{group="bell\\x07 (2)",topic="t"})x", "10"},
       {stalled_series, "1"}});
}

TEST_CASE("of a stale view, only the trouble and what exists remain") {
  WatchedCluster watched = watching(troubled_cluster());
  WallTime now = noon;
  std::string lag = "none";
  SUBCASE("no broker answers") { watched.metadata.failing_since = noon; }
  SUBCASE("the watcher is held up") { now += 1min; }
  SUBCASE("no controller answers") {
    Snapshot snapshot = troubled_cluster();
    snapshot.stale = true;
    watched = watching(snapshot);
    lag = "10";
  }
  check_samples(
      served_metrics_text(watched, now),
      {{"regent_registered", "0"},
       {"regent_partitions", "3"},
       {"regent_offline_partitions", "1"},
       {"regent_under_min_isr_partitions", "none"},
       {R"(regent_brokers{state="down"})", "1"},
       {R"(regent_brokers{state="live"})", "none"},
       {R"(regent_broker_up{broker="1"})", "none"},
       {R"(regent_broker_up{broker="3"})", "0"},
       {R"(regent_findings{severity="critical"})", "none"},
       {stalled_series, "1"},
       {"kafka_brokers", "2"},
       {R"(kafka_topic_partition_under_replicated_partition{topic="t",partition="0"})", "none"},
       {R"(kafka_topic_partition_under_replicated_partition{topic="t",partition="1"})", "1"},
       {R"(kafka_consumergroup_lag_sum{consumergroup="part",topic="t"})", lag}});
}

TEST_CASE("a cluster that never answered has no figures") {
  check_samples(served_metrics_text({}, noon), {{R"(regent_serve_stale{part="metadata"})", "1"},
                                                {"regent_offline_partitions", "none"},
                                                {"kafka_brokers", "none"}});
  CHECK(overview_of(WatchedCluster{}, noon).watch->out_of_reach);
}

TEST_CASE("a trend is bounded, and keeps a short outage and a gap") {
  Trend trend;
  for (WallTime time = noon - 8h; time <= noon; time += 5s) {
    if (time >= noon - 2h && time < noon - 1h) continue;
    trend.add({.time = time, .offline = time == noon - 3h + 25s ? 9 : 0});
  }
  CHECK(trend.samples().size() <= 450);
  const TrendSeries hours = charts_of(trend.samples(), noon).coarse;
  CHECK(hours.offline.at(359 - 180) == 9);
  CHECK(std::ranges::count(hours.offline, TrendSample::Figure(0)) == 360 - 60 - 1);
  CHECK(std::ranges::count(hours.offline, TrendSample::Figure()) == 60);
  CHECK(std::ranges::count(hours.lag_records, TrendSample::Figure()) == 360);

  Trend restored;
  for (const TrendSample& sample : trend.samples()) restored.add(sample);
  CHECK(restored.samples() == trend.samples());
}

TEST_CASE("a history is replayed into counts, in which a move's new copy is not missing") {
  const auto change = [](Duration age, EventKind kind, PartitionIndex index, BrokerList from,
                         BrokerList to) {
    return HistoryEvent{.time = noon - age,
                        .kind = kind,
                        .topic = "t",
                        .partition = index,
                        .from = std::move(from),
                        .to = std::move(to)};
  };
  const std::vector<HistoryEvent> history{
      {.time = noon - 80s, .kind = EventKind::controller},
      {.time = noon - 70s, .kind = EventKind::topic, .topic = "t", .detail = "created with 3"},
      change(60s, EventKind::isr, 0, {one, two}, {one}),
      change(40s, EventKind::isr, 0, {one}, {one, two}),
      change(30s, EventKind::replicas, 2, {one}, {one, two}),
      {.time = noon - 10s, .kind = EventKind::broker, .broker = three, .detail = "down"},
      change(10s, EventKind::leader, 1, {three}, {}),
      change(10s, EventKind::isr, 1, {three}, {})};
  const TrendSeries series = charts_of(replay_trend(troubled_cluster(), history, {}), noon).fine;
  const auto last_ten = [](const TrendSeries::Values& values) {
    std::string digits;
    for (auto it = values.end() - 10; it != values.end(); ++it) {
      digits += *it ? std::to_string(**it) : "?";
    }
    return digits;
  };
  CHECK(last_ten(series.under_replicated) == "?001100000");
  CHECK(last_ten(series.offline) == "?000000011");
  CHECK(last_ten(series.brokers_down) == "?000000011");
}

TEST_CASE("a measurement adds only the findings that the latest look could not check for") {
  Diagnosis latest{.not_checked = {{FindingCode::consumer_stalled}, {FindingCode::clock_skew}}};
  add_measured_findings(latest, {{{FindingCode::broker_down}, {FindingCode::consumer_stalled}},
                                 {{FindingCode::clock_skew}}});
  REQUIRE(latest.findings.size() == 1);
  CHECK(latest.findings.front().code == FindingCode::consumer_stalled);
  CHECK(unchecked_codes(latest) == std::vector{FindingCode::clock_skew});
}

}  // namespace
}  // namespace regent
