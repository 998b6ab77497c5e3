#include "tests/unit/diagnose/scene.h"

namespace regent {
namespace {

Scene healthy_scene(int min_isr = 2) {
  Scene scene(3);
  scene.add_topic("orders", {ids({1, 2, 3}), ids({2, 3, 1}), ids({3, 1, 2})}, min_isr);
  return scene;
}

TEST_CASE("healthy clusters have no finding") {
  CHECK(healthy_scene().codes() == "");
  Scene standalone(1);
  standalone.add_topic("orders", std::vector(50, ids({1})));
  CHECK(standalone.codes() == "");
}

TEST_CASE("a dead broker is one finding, whatever follows from it") {
  Scene scene(4);
  scene.add_topic("orders", std::vector(3000, ids({2, 1, 3})), 1);
  scene.add_topic("spread", std::vector(3000, ids({3, 1, 2})), 1);
  scene.add_topic("third", std::vector(3000, ids({1, 3, 2})), 2);
  scene.broker(1).file_configs["regent.local.dir"] = "/tmp/my cluster";
  scene.stop(1);
  const Finding finding = scene.only(FindingCode::broker_down);
  CHECK(finding.summary ==
        "Broker 1 is down: 9000 partitions are under-replicated, 3000 of them at min ISR, so one "
        "more failure stops writes");
  CHECK(finding.options.at(0).command == "regent local start --dir '/tmp/my cluster' --broker 1");
  CHECK_SAYS(*finding.options.at(1).command, "regent decommission --broker 1 --wait");
}

TEST_CASE("decommissioning is not offered when the other brokers are too few") {
  Scene scene = healthy_scene();
  scene.stop(1);
  CHECK_SAYS(scene.only(FindingCode::broker_down).options.at(1).description,
             "start an empty broker");
}

TEST_CASE("a follower that is behind is graded by its worst effect, with its lag") {
  const auto behind = [](int min_isr) {
    Scene scene(3);
    scene.add_topic("orders", {ids({1, 2, 3})}, min_isr);
    scene.stop(2);
    scene.start(2);
    return scene;
  };
  CHECK(behind(3).codes() == "under_min_isr no_spare_replica");
  CHECK(behind(2).codes() == "at_min_isr");
  Scene scene = behind(1);
  CHECK_SAYS(words_of(scene.only(FindingCode::under_replicated)), "is behind is unknown");
  scene.set_log("orders", 1, 100);
  scene.set_log("orders", 2, 40);
  CHECK_SAYS(words_of(scene.findings().at(0)), "60 records (60.0 KiB) behind");
}

TEST_CASE("an unreachable address explains its followers' lag") {
  Scene scene = healthy_scene(1);
  scene.partition("orders").isr = ids({1});
  scene.snapshot.unreachable = ids({1});
  scene.broker(1).file_configs["listeners"] = "PLAINTEXT://host1:9092";
  scene.broker(1).file_configs["advertised.listeners"] = "PLAINTEXT://typo:9092";
  const Finding finding = scene.only(FindingCode::broker_unreachable);
  CHECK(finding.severity == Severity::warning);
  CHECK_SAYS(words_of(finding), "Correct advertised.listeners");
}

TEST_CASE("three recent crashes are flapping; old ones and clean stops are not") {
  Scene scene(3);
  for (const Reason reason : {Reason::crash, Reason::controlled_shutdown, Reason::crash}) {
    scene.stop(1, reason);
    scene.start(1);
  }
  CHECK(scene.codes() == "");
  scene.stop(1, Reason::missed_heartbeats);
  scene.start(1);
  scene.only(FindingCode::broker_flapping);
  *scene.snapshot.taken_at += 1h;
  CHECK(scene.codes() == "");
}

TEST_CASE("disks") {
  Scene scene = healthy_scene();
  const auto usage = [&](std::int64_t total_gib, std::int64_t free_gib) {
    scene.snapshot.statuses[BrokerId{1}].directories = {{"/data", total_gib << 30, free_gib << 30}};
    return scene.codes();
  };
  CHECK(usage(100, 9) == "disk_nearly_full");
  CHECK(usage(10'000, 400) == "disk_nearly_full");
  CHECK(usage(10'000, 900) == "");
  CHECK(usage(0, 0) == "");
  scene.set_log("orders", 2, 5).damaged = true;
  scene.only(FindingCode::log_damaged);
  scene.snapshot.observed.clear();
  scene.broker(1).disk_full = true;
  scene.catch_up(2);
  CHECK(scene.only(FindingCode::disk_full).partitions.size() == 3);
}

TEST_CASE("a move is a note until something blocks it") {
  Scene scene(4);
  scene.add_topic("orders", {ids({1, 2})});
  PartitionState& state = scene.partition("orders");
  state.reassignment = Reassignment{JobId{7}, ids({1, 2}), ids({1, 3})};
  state.replicas = ids({1, 3, 2});
  scene.snapshot.metadata.jobs[JobId{7}] = {
      {.id = JobId{7}, .started = scene.now()},
      {{{scene.topic("orders").id, 0}, ids({1, 2}), ids({1, 3})}}};
  scene.topic("orders").overrides.values["leader.replication.throttled.replicas"] = "*";
  CHECK(scene.only(FindingCode::move_running).severity == Severity::note);
  scene.stop(3);
  REQUIRE(scene.codes() == "broker_down move_blocked");
  CHECK_SAYS(words_of(scene.findings()[1]), "regent reassign --rollback 7");
}

TEST_CASE("a throttle without a move is stale, and --fix removes just its keys") {
  Scene scene = healthy_scene();
  scene.broker(2).overrides.values = {{"follower.replication.throttled.rate", "1000"},
                                      {"num.partitions", "3"}};
  for (const int id : {1, 3}) scene.broker(id).overrides.values = {{"num.partitions", "3"}};
  const Finding finding = scene.only(FindingCode::stale_throttle);
  const auto& request = std::get<AlterConfigs>(finding.options.at(0).requests.at(0));
  CHECK(request.name == "2");
  CHECK(request.remove == std::vector<std::string>{"follower.replication.throttled.rate"});
}

TEST_CASE("leaders are skewed only when electing would even them out") {
  Scene scene = healthy_scene();
  scene.stop(1);
  scene.start(1);
  CHECK(scene.codes() == "at_min_isr");
  scene.catch_up(1);
  const Finding finding = scene.only(FindingCode::leaders_skewed);
  CHECK(std::get<ElectLeaders>(finding.options.at(0).requests.at(0)).type ==
        ElectionType::preferred);
  scene.topic("orders").partitions.resize(1);
  CHECK(scene.codes() == "");
}

TEST_CASE("one replica list pasted fifty times is skew too") {
  Scene scene(3);
  scene.add_topic("offsets", std::vector(50, ids({1, 2, 3})));
  CHECK_SAYS(words_of(scene.only(FindingCode::leaders_skewed)),
             "first for 50 partitions; its share would be 17");
}

TEST_CASE("copies in one rack matter only when there is another") {
  Scene scene(3);
  scene.add_topic("orders", {ids({1, 2})});
  for (const int id : {1, 2, 3}) scene.broker(id).rack = "a";
  CHECK(scene.codes() == "");
  scene.broker(3).rack = "b";
  scene.only(FindingCode::single_rack);
}

TEST_CASE("min ISR against the replication factor") {
  CHECK(healthy_scene(3).only(FindingCode::no_spare_replica).severity == Severity::note);
  healthy_scene(4).only(FindingCode::min_isr_above_replication_factor);
}

TEST_CASE("unclean election is a warning unless it is about to expire") {
  Scene scene = healthy_scene();
  const std::string key = "unclean.leader.election.enable";
  Overrides& overrides = scene.topic("orders").overrides;
  overrides.values[key] = "true";
  Finding finding = scene.only(FindingCode::unclean_election_on);
  CHECK(finding.severity == Severity::warning);
  CHECK(std::get<AlterConfigs>(finding.options.at(0).requests.at(0)).remove.at(0) == key);

  overrides.expiries[key] = {scene.now() + 10min};
  finding = scene.only(FindingCode::unclean_election_on);
  CHECK(finding.severity == Severity::note);
  CHECK(finding.options.at(0).requests.empty());

  overrides = {};
  for (const int id : {1, 2, 3}) scene.broker(id).file_configs[key] = "true";
  finding = scene.only(FindingCode::unclean_election_on);
  CHECK_SAYS(words_of(finding), "for every topic by the brokers' files");
  CHECK(finding.options.at(0).requests.empty());
}

TEST_CASE("configs are compared by meaning") {
  Scene scene = healthy_scene();
  scene.broker(1).file_configs["log.roll.hours"] = "168";
  scene.broker(2).file_configs["log.dirs"] = "/elsewhere";
  CHECK(scene.codes() == "");
  scene.broker(3).file_configs["num.partitions"] = "8";
  const Finding finding = scene.only(FindingCode::config_mismatch);
  CHECK(finding.evidence.at(0) == "num.partitions is 1 on brokers 1 and 2; 8 on broker 3.");
  CHECK(finding.brokers == ids({3}));
  scene.snapshot.metadata.cluster.overrides.values["num.partitions"] = "1";
  CHECK(scene.codes() == "");
}

TEST_CASE("notes: a drained broker, and a recent election that may have lost records") {
  Scene scene = healthy_scene();
  scene.broker(1).drained = true;
  scene.partition("orders").leader_reason = Reason::recovery_election;
  scene.partition("orders").leader_since = scene.now();
  CHECK(scene.codes() == "possible_data_loss broker_drained");
  *scene.snapshot.taken_at += 2h;
  CHECK(scene.codes() == "broker_drained");
}

}  // namespace
}  // namespace regent
