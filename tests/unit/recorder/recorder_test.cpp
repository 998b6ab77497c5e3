#include "admin/serve/record/recorder.h"

#include <doctest/doctest.h>

#include "admin/diagnose/diagnose.h"
#include "admin/diagnose/onsets.h"
#include "admin/serve/record/requests.h"
#include "admin/serve/watch/merging.h"
#include "admin/snapshot/views.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

BrokerList ids_of(std::initializer_list<int> numbers) {
  BrokerList ids;
  for (const int number : numbers) ids.push_back(BrokerId{number});
  return ids;
}

/// Three brokers of Apache Kafka with one partition, t-0, and a recorder that looks every 2 s.
struct WatchedKafka {
  Snapshot snapshot{.controller = BrokerId{1}, .kind = ClusterKind::apache_kafka};
  Recorder recorder{{}, 12s};
  WallTime now{1'800'000'000s};

  explicit WatchedKafka(ConfigMap configs = {}, TopicId id = {{1, 1}}) {
    for (const BrokerId broker : ids_of({1, 2, 3})) snapshot.metadata.brokers[broker] = {broker};
    create(id);
    topic().overrides.values = std::move(configs);
    look();
    look_closely();
  }

  Topic& topic() { return snapshot.metadata.topics.at("t"); }
  PartitionState& state() { return topic().partitions[0]; }

  void create(TopicId id) {
    const BrokerList all = ids_of({1, 2, 3});
    snapshot.metadata.topic_names = {{id, "t"}};
    snapshot.metadata.topics["t"] = {
        "t", id, {}, {{.replicas = all, .leader = all[0], .isr = all}}};
  }
  void set_up(int broker, bool is_up) {
    snapshot.metadata.brokers.at(BrokerId{broker}).liveness =
        is_up ? Liveness::live : Liveness::down;
  }
  /// A leader of 0 is none.
  void lead(int leader, std::initializer_list<int> isr, int epochs = 1) {
    state().leader = leader == 0 ? std::nullopt : std::optional(BrokerId{leader});
    state().isr = ids_of(isr);
    state().leader_epoch = LeaderEpoch{raw(state().leader_epoch) + epochs};
  }
  void restart(Duration away) {
    recorder = Recorder(recorder.memory(), 12s);
    now += away;
  }

  /// `epoch_end` is what a new leader answers, if it is asked.
  HistoryEvents events(std::optional<Offset> epoch_end = std::nullopt) {
    now += 2s;
    MetadataReading reading{snapshot.metadata, now, now + 5ms};
    if (epoch_end && !recorder.doubtful_leaders(reading).empty()) {
      reading.epoch_ends[{"t", 0}] = *epoch_end;
    }
    return recorder.see_metadata(reading);
  }
  std::string look(std::optional<Offset> epoch_end = std::nullopt) {
    return told(events(epoch_end));
  }
  std::string look_closely() {
    snapshot.taken_at = now;
    return told(recorder.see_details(snapshot, now + 1s));
  }
  void report(Offset high_watermark, Offset start = 0) {
    for (const LeaderQuestion& question : recorder.watermarks_wanted()) {
      recorder.see_watermarks({{question, start, high_watermark, now + 1s}});
    }
  }
  /// Broker 3 falls behind, and the others reach offset 100.
  void leave_3_behind() {
    lead(1, {1, 2}, 0);
    look();
    report(100);
    look();
  }
  std::optional<std::int64_t> price(Offset log_end) const {
    Elections elections{{{.topic = "t",
                          .result = ElectionResult::elected,
                          .candidates = {{BrokerId{3}, {std::nullopt, log_end}}}}}};
    add_prices(elections, recorder.leaderless_watermarks());
    return elections.partitions[0].candidates[0].records_lost;
  }

  static std::string told(const HistoryEvents& events) {
    std::vector<std::string> lines;
    for (const HistoryEvent& event : events) {
      std::string line(name_of(event.kind));
      if (!event.from.empty() || !event.to.empty()) {
        line += fmt::format(" {}>{}", to_string(event.from), to_string(event.to));
      }
      line += fmt::format(" {}{}", name_of(event.reason), event.inferred ? "?" : "");
      if (event.missed > 0) line += fmt::format(" missed {}", event.missed);
      if (event.possible_loss) line += fmt::format(" lost {}", event.records.value_or(-1));
      lines.push_back(event.detail.empty() ? line : line + " " + event.detail);
    }
    return join(lines, "; ");
  }
};

TEST_CASE("a failover and a return are told with their deduced reasons") {
  WatchedKafka kafka;
  CHECK(kafka.look() == "");
  kafka.set_up(1, false);
  kafka.lead(2, {2, 3});
  const WallTime before = kafka.now;
  const HistoryEvents events = kafka.events();
  CHECK(WatchedKafka::told(events) ==
        "broker broker_lost down; leader 1>2 broker_lost?; isr 1,2,3>2,3 broker_lost?");
  CHECK((events[1].after == before && events[1].time == before + 2005ms));
  kafka.set_up(1, true);
  kafka.lead(1, {2, 3, 1});
  CHECK(kafka.look() ==
        "broker broker_start? up; leader 2>1 preferred_election?; isr 2,3>2,3,1 "
        "follower_caught_up?");
  kafka.lead(1, {1, 2, 3}, 0);
  CHECK(kafka.look() == "");
  kafka.lead(2, {2, 3});
  CHECK(kafka.look() == "leader 1>2 controlled_shutdown?; isr 1,2,3>2,3 controlled_shutdown?");
}

TEST_CASE("epochs reveal leaders that came and went in a gap") {
  WatchedKafka kafka;
  const WallTime left = kafka.now;
  kafka.restart(1h);
  CHECK(kafka.recorder.open_gap(kafka.now)->after == left);
  kafka.lead(1, {1, 2, 3}, 2);
  const HistoryEvents events = kafka.events();
  CHECK(WatchedKafka::told(events) == "gap not_watching; leader 1>1 none missed 1");
  CHECK((events[0].after == left && events[1].after == left));
  CHECK(!kafka.recorder.open_gap(kafka.now));
}

TEST_CASE("an outage and a pause of the process are gaps of their own kinds") {
  WatchedKafka kafka;
  CHECK(kafka.recorder.see_outage(kafka.now + 2s).empty());
  CHECK(kafka.recorder.open_gap(kafka.now + 3s)->reason == Reason::cluster_unreachable);
  CHECK(kafka.look() == "gap cluster_unreachable");
  kafka.now += 20s;
  CHECK(kafka.look() == "gap not_watching");
  kafka.restart(20s);
  CHECK(WatchedKafka::told(kafka.recorder.see_outage(kafka.now)) == "gap not_watching");
  CHECK(kafka.look() == "gap cluster_unreachable");
}

TEST_CASE("older metadata is recognised, unless it is of another topic") {
  WatchedKafka kafka;
  const Metadata old = kafka.snapshot.metadata;
  kafka.lead(2, {1, 2, 3});
  CHECK(kafka.recorder.compare(kafka.snapshot.metadata) == Recency::ahead);
  kafka.look();
  CHECK(kafka.recorder.compare(old) == Recency::behind);
  CHECK(kafka.recorder.compare(kafka.snapshot.metadata) == Recency::same);
  kafka.lead(2, {2}, 0);
  CHECK(kafka.recorder.compare(kafka.snapshot.metadata) == Recency::differs);
  kafka.create({{2, 2}});
  CHECK(kafka.recorder.compare(kafka.snapshot.metadata) == Recency::differs);
  CHECK(kafka.look() ==
        "topic admin_request deleted; topic topic_created created with 1 partition");
}

TEST_CASE("configs, moves and the controller are told once") {
  WatchedKafka kafka({{"retention.ms", "1000"}, {"segment.ms", "5000"}});
  kafka.topic().overrides.values = {{"retention.ms", "2000"}};
  kafka.state().reassignment = {.original = ids_of({1, 2}), .target = ids_of({1, 3})};
  kafka.snapshot.controller = BrokerId{2};
  CHECK(kafka.look_closely() ==
        "controller 1>2 none; config config_change retention.ms=2000 (was 1000), segment.ms "
        "removed (was 5000); job reassignment move began, from 1,2 to 1,3");
  CHECK(kafka.look_closely() == "");

  // What could not be read has not been removed.
  const Snapshot whole = kafka.snapshot;
  kafka.topic().overrides.values.clear();
  kafka.state().reassignment.reset();
  kafka.snapshot.withheld = {Withheld::topic_configs, Withheld::reassignments};
  CHECK(kafka.look_closely() == "");
  kafka.snapshot.withheld.clear();
  kafka.snapshot.stale = true;
  kafka.snapshot.controller.reset();
  CHECK(kafka.look_closely() == "");
  CHECK(kafka.look_closely() == "controller 2> none no controller answers");
  kafka.snapshot = whole;
  CHECK(kafka.look_closely() == "controller >2 none");
}

TEST_CASE("the price is the watermark less what the candidate has or retention took") {
  WatchedKafka kafka;
  kafka.leave_3_behind();
  kafka.report(100, 30);
  kafka.lead(0, {1});
  kafka.look();
  CHECK(kafka.price(40) == 60);
  CHECK(kafka.price(0) == 70);
  CHECK(!kafka.price(100));
  kafka.restart(48h);
  kafka.look();
  CHECK(kafka.price(40) == 60);
  kafka.lead(3, {3});
  CHECK(kafka.look(40) == "leader >3 unclean_election? lost 60; isr 1>3 unclean_election?");
}

TEST_CASE("the price is unknown wherever the watermark may overstate it") {
  std::optional<WatchedKafka> kafka(std::in_place);
  kafka->leave_3_behind();
  SUBCASE("the topic is compacted") {
    kafka.emplace(ConfigMap{{"cleanup.policy", "compact"}});
    kafka->leave_3_behind();
  }
  SUBCASE("the topic was made anew") {
    kafka->create({{2, 2}});
    kafka->look();
  }
  SUBCASE("a topic without an id may have been made anew in a gap") {
    kafka.emplace(ConfigMap(), topic_id_from_name("t"));
    kafka->leave_3_behind();
    kafka->restart(20s);
  }
  SUBCASE("an unclean election has already lost the records") {
    kafka->lead(3, {3});
    kafka->look(40);
  }
  SUBCASE("a leader outside the ISR could not be asked") {
    kafka->lead(3, {3});
    kafka->look();
  }
  SUBCASE("the last leader came back with an empty disk") {
    kafka->lead(0, {1});
    kafka->look();
    kafka->lead(1, {1});
    CHECK(kafka->look(0) == "leader >1 unclean_restart? lost 100");
  }
  SUBCASE("an unseen leader may have been out of sync") {
    kafka->set_up(3, false);
    kafka->lead(3, {3});
  }
  SUBCASE("leaders came and went in a gap") {
    kafka->restart(20s);
    kafka->lead(2, {2});
  }
  SUBCASE("records may have been deleted unseen") { kafka->restart(2min); }
  kafka->lead(0, {});
  kafka->look();
  CHECK(!kafka->price(40));
}

TEST_CASE("the price survives leaders that were in sync") {
  WatchedKafka kafka;
  kafka.leave_3_behind();
  // Broker 2 may have left the ISR before this was read.
  kafka.report(150);
  kafka.set_up(1, false);
  kafka.lead(2, {2});
  std::int64_t expected = 60;
  SUBCASE("one after the other") { kafka.look(); }
  SUBCASE("both between two looks") { kafka.set_up(2, false); }
  SUBCASE("a new leader that proves to have it all") {
    kafka.restart(20s);
    kafka.look(150);
    expected = 110;
  }
  kafka.lead(0, {2});
  kafka.look();
  CHECK(kafka.price(40) == expected);
}

TEST_CASE("an eligible replica outside the ISR is not elected uncleanly") {
  WatchedKafka kafka(ConfigMap{{"min.insync.replicas", "2"}});
  kafka.snapshot.kafka.eligible_replicas = true;
  kafka.look_closely();
  kafka.leave_3_behind();
  kafka.lead(1, {1}, 0);
  kafka.look();
  kafka.lead(0, {});
  kafka.look();
  SUBCASE("broker 2 left below min ISR") {
    kafka.lead(2, {2});
    CHECK(kafka.look(100) == "leader >2 broker_start?; isr >2 broker_start?");
  }
  SUBCASE("broker 3 left before") {
    kafka.lead(3, {3});
    CHECK(kafka.look(100) == "leader >3 unclean_election? lost -1; isr >3 unclean_election?");
  }
}

TEST_CASE("the doctor prices the replica that Kafka will elect, and says since when") {
  WatchedKafka kafka;
  kafka.lead(1, {1}, 0);
  kafka.look();
  kafka.report(100);
  kafka.set_up(1, false);
  kafka.lead(0, {1});
  bool in_gap = false;
  SUBCASE("seen at once") {}
  SUBCASE("found after a gap") {
    kafka.restart(20s);
    in_gap = true;
  }
  kafka.look();
  Snapshot seen = kafka.snapshot;
  seen.observed[{"t", 0}].replicas = {{BrokerId{2}, {.end = {std::nullopt, 10}}},
                                      {BrokerId{3}, {.end = {std::nullopt, 90}}}};
  kafka.recorder.enrich(seen);
  const Finding finding = diagnose(seen).at(0);
  CHECK(finding.code == FindingCode::in_sync_replicas_down);
  CHECK(finding.since == kafka.now + 5ms);
  CHECK(finding.since_at_least == in_gap);
  CHECK(finding.options.back().records_lost == 90);

  kafka.lead(2, {2});
  kafka.look(10);
  seen = kafka.snapshot;
  kafka.recorder.enrich(seen);
  const std::vector<Finding> findings = diagnose(seen);
  const auto down = std::ranges::find(findings, FindingCode::broker_down, &Finding::code);
  REQUIRE(down != findings.end());
  CHECK(down->options.front().cost.ends_with("copy its logs first"));
}

TEST_CASE("a finding is dated from when it was first seen, for as long as it lasts") {
  const auto round = [](int minute, bool was_checked, std::set<FindingCode> unchecked = {}) {
    return DiagnosisRound{WallTime(minute * 1min), std::move(unchecked),
                          [=](FindingCode) { return was_checked; }};
  };
  const Finding full{.code = FindingCode::disk_filling, .brokers = ids_of({1})};
  const Finding other{.code = FindingCode::disk_filling, .brokers = ids_of({2})};
  Remembered remembered{.findings = onsets_of({full}, {}, round(1, false))};
  remembered.findings = onsets_of({}, remembered.findings, round(2, true, {full.code}));
  remembered.findings = onsets_of({full, other}, remembered.findings, round(3, true));
  std::vector findings{full, other};
  date_findings(findings, remembered);
  CHECK((findings[0].since == WallTime(1min) && findings[0].since_at_least));
  CHECK((findings[1].since == WallTime(3min) && !findings[1].since_at_least));
  CHECK(onsets_of({}, remembered.findings, round(4, true)).empty());
}

TEST_CASE("a request is recorded without the values that it sets") {
  const HistoryEvent asked = request_event(
      AlterConfigs{ConfigScope::broker, "2", {{"ssl.key.password", "hunter2"}}}, {"ann@10.0.0.1"});
  CHECK((asked.broker == BrokerId{2} && asked.requested_by == "ann@10.0.0.1"));
  CHECK(failure_event(asked, {ErrorCode::invalid_config, "hunter2 is wrong"}).detail ==
        "failed (invalid_config): set ssl.key.password");
}

TEST_CASE("a later listing makes no trouble of a move that has just begun") {
  WatchedKafka kafka;
  Snapshot merged = kafka.snapshot;
  kafka.snapshot.metadata.brokers[BrokerId{4}] = {BrokerId{4}};
  kafka.state().replicas = ids_of({4, 2, 3, 1});
  merge_listing(merged, kafka.snapshot);
  CHECK(!merged.metadata.topic("t")->partitions[0].under_replicated());
  kafka.set_up(1, false);
  kafka.lead(2, {2, 3});
  merge_listing(merged, kafka.snapshot);
  CHECK(merged.metadata.topic("t")->partitions[0].leader == BrokerId{2});
  CHECK(merged.metadata.topic("t")->partitions[0].under_replicated());
  CHECK(!merged.metadata.is_up(BrokerId{1}));
}

TEST_CASE("a timeline of days keeps its bursts and its latest rate in a few points") {
  OffsetTimeline timeline;
  const WallTime start{1'800'000'000s};
  Offset end = 0;
  WallTime now = start;
  // Idle for a day but for one burst in the second hour, and then 10 records a second.
  for (; now < start + 48h; now += 10s) {
    if (now == start + 90min) end += 5000;
    if (now > start + 24h) end += 100;
    timeline.add(now, end);
  }
  CHECK(std::chrono::abs(*timeline.time_of(2500) - (start + 90min)) <= 10s);
  CHECK(std::chrono::abs(*timeline.time_of(5000 + 36'000) - (start + 25h)) <= 10s);
  CHECK(*timeline.rate(1min) == doctest::Approx(10));
  CHECK(!timeline.time_of(end));
  timeline.add(now, 3);
  CHECK((!timeline.rate(1min) && !timeline.time_of(1)));
}

}  // namespace
}  // namespace regent
