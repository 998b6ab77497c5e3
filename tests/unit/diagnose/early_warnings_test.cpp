#include <algorithm>

#include "admin/snapshot/signals.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "tests/unit/diagnose/scene.h"

namespace regent {
namespace {

/// A healthy cluster whose signals a test can set.
struct SignalScene : Scene {
  explicit SignalScene(ClusterKind kind = ClusterKind::apache_kafka) : Scene(3) {
    add_topic("orders", {ids({1, 2, 3}), ids({2, 3, 1}), ids({3, 1, 2})}, 2);
    snapshot.kind = kind;
    if (kind == ClusterKind::apache_kafka) snapshot.store.reset();
    snapshot.signals = signals;
  }

  /// A transaction of one record at offset 10, with `behind` others after it.
  OpenTransaction& open(TransactionStanding standing, Duration age, Duration idle, Offset behind) {
    OpenTransaction& added = signals->transactions.emplace_back(
        OpenTransaction{"orders", 0, 7, 0, -1, 10, 1, 11 + behind, now() - idle, standing});
    if (added.is_known_to_coordinator()) {
      added.record = {"billing", BrokerId{1}, "Ongoing", 7, 0, 1h, now() - age};
    }
    return added;
  }

  void clock(int node, Duration ahead, bool exact = true) const {
    signals->clocks.push_back(
        {BrokerId{node}, ahead - 5ms, exact ? std::optional(ahead + 5ms) : std::nullopt});
  }

  std::string severities() const {
    std::string names;
    for (const Finding& finding : findings()) names += name_of(finding.severity);
    return names;
  }

  std::shared_ptr<Signals> signals = std::make_shared<Signals>();
};

TEST_CASE("a transaction is a warning only when someone must act") {
  using enum TransactionStanding;
  const auto verdict = [](TransactionStanding standing, Duration age, Duration idle,
                          Offset behind) {
    SignalScene scene;
    scene.open(standing, age, idle, behind);
    return scene.severities();
  };
  CHECK(verdict(running, 50s, 50s, 1'000'000) == "");
  CHECK(verdict(running, 2s, 24h, 1'000'000) == "");  // Its records carry their events' times.
  CHECK(verdict(running, 10min, 1s, 1'000'000) == "note");
  CHECK(verdict(running, 6min, 24h, 1'000'000) == "note");
  CHECK(verdict(running, 2min, 2min, 10) == "note");
  CHECK(verdict(running, 2min, 2min, 2000) == "warning");
  CHECK(verdict(running, 6min, 2min, 0) == "warning");
  CHECK(verdict(running, 16min, 1s, 0) == "warning");
  CHECK(verdict(hanging, 2s, 2s, 2000) == "");
  CHECK(verdict(hanging, 1min, 1min, 0) == "warning");
  CHECK(verdict(hanging, -24h, -24h, 0) == "warning");
  CHECK(verdict(unknown, 24h, 24h, 10) == "note");
  CHECK(verdict(unknown, 24h, 24h, 2000) == "warning");
}

TEST_CASE("only a transaction that is proved to hang is offered an abort") {
  for (const auto standing : {TransactionStanding::unknown, TransactionStanding::running,
                              TransactionStanding::ending, TransactionStanding::hanging}) {
    SignalScene scene;
    scene.open(standing, 20min, 20min, 2000);
    const std::string words = words_of(scene.only(FindingCode::open_transaction));
    CHECK((words.find("transactions abort") != std::string::npos) ==
          (standing == TransactionStanding::hanging));
    CHECK((words.find("forceTerminate") != std::string::npos) ==
          (standing == TransactionStanding::running));
  }
}

TEST_CASE("a transaction's age goes by the cluster's clock, not the administrator's") {
  SignalScene scene;
  scene.clock(1000, -1h);
  scene.open(TransactionStanding::running, 1h + 1s, 1h + 1s, 2000);
  CHECK(scene.codes() == "");
}

TEST_CASE("the clock that is blamed is the one that the others disagree with") {
  SignalScene scene;
  scene.clock(1, 3h);
  scene.clock(2, 3h + 20s);
  scene.clock(3, -9h, false);  // It has written nothing for 12 hours.
  CHECK(scene.codes() == "");
  scene.clock(1000, 3h - 5min);
  CHECK(scene.only(FindingCode::clock_skew).summary ==
        "Controller 1000's clock is about 5m behind");

  scene.signals->clocks.clear();
  scene.clock(1000, 0s);
  scene.clock(2, 10min, false);
  CHECK(scene.only(FindingCode::clock_skew).summary == "Broker 2's clock is at least 10m ahead");
}

TEST_CASE("a certificate that a machine renews is left alone until it is late") {
  const auto verdict = [](Duration lifetime, Duration left) {
    SignalScene scene(ClusterKind::regent);
    const WallTime end = scene.now() + left;
    scene.signals->certificates.push_back({BrokerId{1}, "CN=b1", false, end - lifetime, end});
    return scene.severities();
  };
  CHECK(verdict(90 * 24h, 31 * 24h) == "");
  CHECK(verdict(90 * 24h, 20 * 24h) == "note");
  CHECK(verdict(90 * 24h, 13 * 24h) == "warning");
  CHECK(verdict(7 * 24h, 5 * 24h) == "note");
  CHECK(verdict(24h, 12h) == "note");
  CHECK(verdict(24h, 2h) == "warning");
}

TEST_CASE("a replica that is only waiting for its cleaner is not stalled") {
  SignalScene scene;
  scene.topic("orders").overrides.values["cleanup.policy"] = "compact";
  const auto set_gibibytes = [&](int broker, std::int64_t size) {
    scene.set_log("orders", broker, 1000).size_bytes = size << 30;
  };
  set_gibibytes(1, 10);
  set_gibibytes(2, 25);
  CHECK(scene.codes() == "");
  set_gibibytes(2, 60);
  CHECK(scene.only(FindingCode::cleaner_stalled).brokers == ids({2}));
  CHECK_SAYS(words_of(scene.findings().front()), "--delete-config log.cleaner.backoff.ms");
  scene.topic("orders").overrides.values["cleanup.policy"] = "compact,delete";
  CHECK(scene.codes() == "");
}

TEST_CASE("many producers that keep writing are no flood") {
  SignalScene scene;
  scene.signals->producers = {{"orders", 0, 50'000, 2000, 2000}};
  CHECK(scene.codes() == "");
  scene.signals->producers = {{"orders", 0, 1440, 1440, 10}};  // A job that runs every minute.
  CHECK(scene.severities() == "note");
  scene.signals->producers = {{"orders", 0, 40'000, 40'000, 10'000}};
  CHECK(scene.only(FindingCode::producer_flood).bites_in_ms == Duration(1h));
  scene.signals->producers = {{"orders", 0, 500'000, 0, 0}};
  CHECK(scene.only(FindingCode::producer_flood).bites_in_ms == Duration());
}

TEST_CASE("a tiered topic is offered no limit by size, which would count its remote part") {
  SignalScene scene;
  scene.signals->timestamps = {{"orders", 0, 5, last_writable_time}};
  for (PartitionIndex index = 0; index < 3; ++index)
    scene.snapshot.observed[{"orders", index}].size_bytes = 1000;
  CHECK_SAYS(words_of(scene.only(FindingCode::future_timestamps)), "retention.bytes=");
  scene.topic("orders").overrides.values["remote.storage.enable"] = "true";
  CHECK(words_of(scene.findings().front()).find("retention.bytes=") == std::string::npos);
}

TEST_CASE("the price of an abort names the live transaction that its fence ends") {
  SignalScene scene;
  OpenTransaction& stray = scene.open(TransactionStanding::hanging, 1h, 1h, 0);
  stray.record = {"billing", BrokerId{1}, "Ongoing", 7, 0, 1h, scene.now(), {{"orders", 2}}};
  CHECK_SAYS(scene.findings().front().options.front().cost, "aborted too, now in orders-2");
  stray.record->producer_epoch = 1;
  CHECK(scene.findings().front().options.front().cost.find("fences") == std::string::npos);
}

TEST_CASE("one broker may have single copies, and two racks can do no better") {
  Scene lone(1);
  lone.add_topic("__consumer_offsets", {ids({1})});
  CHECK(lone.codes() == "");

  Scene scene(4);
  for (int id = 1; id <= 4; ++id) scene.broker(id).rack = id % 2 == 0 ? "b" : "a";
  scene.add_topic("orders", {ids({1, 2, 3})}, 2);
  const Finding finding = scene.only(FindingCode::rack_not_survivable);
  CHECK(finding.severity == Severity::note);
  CHECK_SAYS(words_of(finding), "--replication-factor 4");
  scene.broker(4).rack = "c";
  CHECK(scene.only(FindingCode::rack_not_survivable).severity == Severity::warning);
}

TEST_CASE("a rack with most of the voters cannot be lost") {
  Scene scene(4);
  scene.snapshot.kind = ClusterKind::apache_kafka;
  scene.snapshot.kraft = {.voters = ids({1, 2, 3})};
  for (int id = 1; id <= 4; ++id) scene.broker(id).rack = std::string(1, "aabc"[id - 1]);
  CHECK(scene.only(FindingCode::rack_not_survivable).brokers == ids({1, 2}));
  scene.snapshot.kraft->voters = ids({1, 3, 4});
  CHECK(scene.codes() == "");
}

TEST_CASE("an ignored topic is in no command of the finding that stays") {
  Scene scene(2);
  const std::vector<BrokerList> many(10, ids({1, 2}));
  scene.add_topic("junk", many);
  scene.add_topic("orders", many);
  scene.stop(2);
  scene.stop(1);
  scene.start(2);
  CHECK_SAYS(words_of(scene.findings().front()), "--all-topic-partitions");
  scene.options.ignored.topics.emplace(FindingCode::in_sync_replicas_down,
                                       [](std::string_view name) { return name == "junk"; });
  const Diagnosis diagnosis = diagnosis_of(scene.snapshot, scene.options);
  const std::string words = words_of(diagnosis.findings.front());
  CHECK(diagnosis.ignored == 1);
  CHECK_SAYS(words, "orders-9");
  CHECK(words.find("junk") == std::string::npos);
  CHECK(words.find("--all-topic-partitions") == std::string::npos);
}

TEST_CASE("a saved snapshot keeps its signals, and one without them says so") {
  SignalScene scene;
  scene.open(TransactionStanding::running, 20min, 20min, 2000);
  scene.signals->timestamps = {{"orders", 1, 5, last_writable_time}};
  scene.signals->gaps = {{SignalKind::clocks, "of a reason"}};
  const Snapshot saved = *snapshot_from_json(snapshot_to_json(scene.snapshot));
  const Diagnosis diagnosis = diagnosis_of(saved, scene.options);
  REQUIRE(diagnosis.findings.size() == 2);
  CHECK(words_of(diagnosis.findings[0]) == words_of(scene.findings()[0]));
  CHECK(diagnosis.findings[1].code == FindingCode::future_timestamps);
  const auto has = [](const Diagnosis& made, const CheckNotMade& check) {
    return std::ranges::count(made.not_checked, check) == 1;
  };
  CHECK(has(diagnosis, {FindingCode::clock_skew, "of a reason"}));
  scene.snapshot.signals.reset();
  CHECK(has(diagnosis_of(scene.snapshot, scene.options),
            {FindingCode::open_transaction, scene.options.why_unmeasured}));
}

}  // namespace
}  // namespace regent
