#include "tests/unit/diagnose/scene.h"

namespace regent {
namespace {

/// Broker 1 has 10 records of orders-0 and is down; 2 has 3 and 3 has 5.
Scene stale_survivors() {
  Scene scene(4);
  scene.add_topic("orders", {ids({1, 2, 3})});
  scene.stop(2);
  scene.stop(3);
  scene.partition("orders").watermark = Watermark{10, scene.now()};
  scene.stop(1);
  scene.start(2);
  scene.start(3);
  scene.set_log("orders", 2, 3);
  scene.set_log("orders", 3, 5);
  return scene;
}

TEST_CASE("in-sync replicas down: the restart comes first, then each candidate with its price") {
  const Finding finding = stale_survivors().only(FindingCode::in_sync_replicas_down);
  CHECK(finding.severity == Severity::critical);
  CHECK(finding.since == parse_wall_time("2025-01-31T09:14:03Z"));
  CHECK(finding.brokers == ids({1}));
  CHECK(
      words_of(finding) ==
      R"(orders-0 has no leader (leader=-1): broker 1 is down and the other replicas are out of sync
Broker 1 held the only in-sync copy.
At 09:14:03 broker 1 stopped without a controlled shutdown (it crashed or was killed).
Broker 2 is up, but may lack acknowledged records: its log ends at offset 3 (leader epoch 0).
Broker 3 is up, but may lack acknowledged records: its log ends at offset 5 (leader epoch 0).
Restart broker 1 on host1: loses nothing if its machine stayed up

Elect broker 3: loses at least 5 records (offsets 5-9), as of 09:14:02
regent elect --election-type unclean --topic orders --partition 0 --broker 3 --yes --bootstrap-server b:9092 --expect-cluster-id prod
Elect broker 2: loses at least 7 records (offsets 3-9), as of 09:14:02
regent elect --election-type unclean --topic orders --partition 0 --broker 2 --yes --bootstrap-server b:9092 --expect-cluster-id prod)");
  CHECK(finding.options[0].lossless);
  CHECK_FALSE(finding.options[1].lossless);
  CHECK(finding.options[1].records_lost == 5);
  for (const WayOut& way : finding.options) CHECK(way.requests.empty());
}

TEST_CASE("a loss that cannot be counted is unknown, never zero") {
  Scene scene = stale_survivors();
  SUBCASE("no watermark") { scene.partition("orders").watermark.reset(); }
  SUBCASE("the log reaches the watermark") { scene.set_log("orders", 3, 10); }
  SUBCASE("no log ends") { scene.snapshot.observed.clear(); }
  const WayOut election = scene.only(FindingCode::in_sync_replicas_down).options.at(1);
  CHECK_FALSE(election.lossless);
  CHECK_FALSE(election.records_lost.has_value());
  CHECK_SAYS(election.cost, "unknown");
}

TEST_CASE("a later epoch beats a longer log") {
  Scene scene = stale_survivors();
  scene.set_log("orders", 2, 3, 1);
  CHECK(scene.findings().at(0).options.at(1).description == "Elect broker 2");
}

TEST_CASE("a cluster that cannot choose the winner is not told to") {
  Scene scene = stale_survivors();
  scene.snapshot.capabilities.clear();
  const Finding finding = scene.only(FindingCode::in_sync_replicas_down);
  REQUIRE(finding.options.size() == 2);
  CHECK(finding.options[1].command->find("--broker") == std::string::npos);
}

TEST_CASE("every replica down names only the brokers whose return is clean") {
  Scene scene(4);
  scene.add_topic("orders", {ids({1, 2, 3})}, 2);
  scene.stop(3);
  scene.stop(2, Reason::controlled_shutdown);
  scene.stop(1);
  CHECK(scene.codes() == "all_replicas_down broker_down");
  const Finding finding = scene.findings().front();
  CHECK(finding.brokers == ids({1, 2}));
  CHECK_SAYS(words_of(finding), "Restart broker 2 on host2: loses nothing\n");
  CHECK_SAYS(*finding.options.back().command, "--topic orders --partition 0 --reset-empty --yes");
  CHECK_FALSE(finding.options.back().records_lost.has_value());
}

TEST_CASE("a dead broker with single copies and followers is still one finding") {
  Scene scene(3);
  scene.add_topic("lone", std::vector(3000, ids({1})));
  scene.add_topic("orders", std::vector(4, ids({1, 2, 3})), 2);
  scene.stop(1);
  const Finding finding = scene.only(FindingCode::single_copy_down);
  CHECK(finding.partitions.size() == 3000);
  CHECK(finding.options.size() == 4);
  CHECK_SAYS(words_of(finding), "4 partitions are under-replicated and at min ISR");
}

TEST_CASE("a group's election touches no other finding's partitions") {
  Scene scene(5);
  scene.add_topic("a", std::vector(10, ids({1, 2})));
  scene.add_topic("b", {ids({3, 4})});
  for (const int id : {2, 4, 1}) scene.stop(id);
  scene.start(2);
  scene.start(4);
  scene.catch_up(4);
  CHECK_SAYS(*scene.findings().front().options.back().command, "--all-topic-partitions");
  scene.stop(4);
  scene.stop(3);
  scene.start(3, Reason::disk_replaced);
  REQUIRE(scene.codes() == "disk_lost in_sync_replicas_down broker_down");
  CHECK_SAYS(*scene.findings()[1].options.back().command, "--partitions a-0,a-1,");
}

TEST_CASE("a broker back under a new id") {
  Scene scene(3);
  scene.add_topic("orders", {ids({1})});
  scene.stop(1);
  *scene.snapshot.taken_at += 1min;
  BrokerRecord& newcomer = scene.add_broker(7);
  SUBCASE("at the old address") {
    newcomer.endpoint = scene.broker(1).endpoint;
    const std::string words = words_of(scene.only(FindingCode::broker_id_changed));
    CHECK_SAYS(words, "broker 1 is back under a new id, 7");
    CHECK_SAYS(words, "Stop broker 7, and start it with broker.id=1");
  }
  SUBCASE("elsewhere, and empty") {
    CHECK_SAYS(scene.only(FindingCode::broker_id_changed).summary, "seems to be");
  }
  SUBCASE("a new broker that has been given replicas is just a new broker") {
    scene.add_topic("other", {ids({7})});
    CHECK(scene.codes() == "single_copy_down single_copy");
  }
}

TEST_CASE("a wiped disk") {
  Scene scene = stale_survivors();
  scene.start(1, Reason::disk_replaced);
  scene.set_log("orders", 1, 0);
  const Finding finding = scene.only(FindingCode::disk_lost);
  CHECK_SAYS(
      words_of(finding),
      "came back at 09:14:06 with an empty or different disk, or without a part of it (/data)");
  CHECK(finding.options.front().description == "Elect broker 3");
  CHECK(finding.options.back().records_lost == 10);
  scene.stop(1);
  scene.start(1);
  scene.only(FindingCode::disk_lost);
}

TEST_CASE("recovery after a total crash names the broker that it waits for") {
  Scene scene(4);
  scene.add_topic("orders", {ids({1, 2, 3})}, 3);
  for (const int id : {1, 2, 3}) scene.stop(id);
  scene.start(1, Reason::unclean_restart);
  scene.start(3, Reason::unclean_restart);
  const Finding finding = scene.findings().front();
  CHECK(finding.code == FindingCode::recovery_waiting);
  CHECK(finding.brokers == ids({2}));
  CHECK_SAYS(finding.summary, "waiting for broker 2");
}

TEST_CASE("a partition that only lacks a decision is put down to what withholds it") {
  Scene scene(3);
  scene.add_topic("orders", {ids({1})});
  scene.stop(1);
  scene.broker(1).liveness = Liveness::live;
  FindingCode expected = FindingCode::no_leader;
  SUBCASE("nothing") {}
  SUBCASE("no controller") {
    scene.snapshot.controller.reset();
    expected = FindingCode::no_controller;
  }
  SUBCASE("no store, and so no controller") {
    scene.snapshot.controller.reset();
    scene.snapshot.store->reachable = false;
    expected = FindingCode::store_unreachable;
  }
  SUBCASE("a slow store") {
    scene.snapshot.store->latency_ms = 2s;
    expected = FindingCode::store_slow;
  }
  const Finding finding = scene.only(expected);
  CHECK(finding.severity == Severity::critical);
  CHECK(finding.partitions.size() == 1);
}

TEST_CASE("with the store out, a silent leader is an outage that draining cannot mend") {
  Scene scene(3);
  scene.add_topic("orders", {ids({1, 2, 3})});
  scene.snapshot.store->reachable = false;
  scene.snapshot.unreachable = ids({1});
  REQUIRE(scene.codes() == "store_unreachable broker_unreachable");
  const Finding silent = scene.findings()[1];
  CHECK(silent.severity == Severity::critical);
  CHECK(words_of(silent).find("drain") == std::string::npos);
}

TEST_CASE("a file that gives no ISR is not read as saying who was in sync") {
  Scene scene(3);
  scene.add_topic("orders", {ids({1, 2})});
  scene.broker(1).liveness = scene.broker(2).liveness = Liveness::down;
  scene.partition("orders") = {.replicas = ids({1, 2})};
  const std::string words = words_of(scene.only(FindingCode::all_replicas_down));
  CHECK_SAYS(words, "Which replicas were in sync is not known.");
  CHECK(words.find("needed too") == std::string::npos);
}

TEST_CASE("a frozen controller is one finding, with the partitions that it leads") {
  Scene scene(3);
  scene.add_topic("orders", {ids({1, 2, 3}), ids({2, 3, 1})});
  scene.snapshot.controller.reset();
  scene.snapshot.stale = true;
  scene.snapshot.unreachable = ids({1});
  const Finding finding = scene.only(FindingCode::no_controller);
  CHECK(finding.partitions == std::vector<TopicPartition>{{"orders", 0}});
  CHECK_SAYS(words_of(finding), "broker 3's last copy of the metadata");
}

TEST_CASE("a broker with no metadata reports the cluster as unknown, not as empty") {
  Scene scene(1);
  scene.snapshot.metadata = {};
  scene.snapshot.controller.reset();
  scene.snapshot.stale = true;
  CHECK_SAYS(words_of(scene.only(FindingCode::no_controller)), "is unknown");
  for (const ChecklistItem& item : checklist(scene.snapshot, scene.options.write_time, {})) {
    if (item.subject == "brokers" || item.subject == "partitions") CHECK(item.state == "unknown");
  }
}

}  // namespace
}  // namespace regent
