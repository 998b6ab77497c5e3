#include "admin/snapshot_json/snapshot_json.h"

#include <doctest/doctest.h>

#include "admin/snapshot/capabilities.h"
#include "admin/snapshot/views.h"
#include "cluster/base/json.h"
#include "cluster/model/change.h"

namespace regent {
namespace {

constexpr BrokerId one{1};
constexpr BrokerId two{2};
constexpr BrokerId three{3};
constexpr TopicId orders_id{{7, 9}};
constexpr WallTime morning{1'738'314'842'120ms};

Snapshot read_well(std::string_view text) {
  Result<Snapshot> snapshot = snapshot_from_json(text);
  REQUIRE_MESSAGE(snapshot.ok(), snapshot.error().message);
  return *std::move(snapshot);
}

/// No field has its default, so one that the document loses shows.
ClusterView eventful_view() {
  const Overrides timed{{{"unclean.leader.election.enable", "true"}},
                        {{"unclean.leader.election.enable", {morning, "false"}}}};
  const BrokerRecord broker{one,
                            "a",
                            {"h", 9092},
                            "http://h:10092",
                            {"/data"},
                            {{"min.insync.replicas", "2"}},
                            {{{"num.partitions", "4"}}},
                            Incarnation{3},
                            RunId{{1, 2}},
                            DiskId{{3, 4}},
                            Liveness::down,
                            true,
                            true,
                            morning,
                            morning - 1h,
                            Reason::crash,
                            Reason::disk_replaced,
                            {morning}};
  const PartitionState busy{{one, two, three},
                            two,
                            LeaderEpoch{4},
                            PartitionVersion{8},
                            {two},
                            {one},
                            {three},
                            2,
                            Reassignment{JobId{2}, {two, three}, {one, two}},
                            JobId{2},
                            one,
                            Reason::crash,
                            morning,
                            Reason::follower_lagging,
                            morning + 1s,
                            Watermark{10, morning},
                            LeaderEpoch{0},
                            LeaderEpoch{1}};
  const PartitionState leaderless{.replicas = {one, two, three}, .min_isr = 3};
  const Move move{{orders_id, 0}, {two, three}, {one, two}};
  const Move of_deleted_topic{{TopicId{{5, 5}}, 3}, {one}, {two}};
  ClusterView view{.answered_by = two, .taken_at = morning, .stale = true, .unreachable = {one}};
  view.store = {"zookeeper", "h:2181", false, morning, 40ms, "no session"};
  for (const Change& change : std::vector<Change>{
           ClusterRecord{"abc", timed, Incarnation{5}, JobId{2}}, broker,
           BrokerRecord{.id = two, .drained = true},
           BrokerRecord{.id = three, .liveness = Liveness::stopping},
           TopicUpdate{"orders", orders_id, timed, 2, {busy, leaderless}},
           JobUpdate{{JobId{1}, JobState::done, 5, 2, "root@h", morning, morning}, 1, {move}},
           JobUpdate{{.id = JobId{2}}, 2, {move, of_deleted_topic}}}) {
    apply(view.metadata, change);
  }
  const auto log = [](PartitionIndex index, std::int64_t size) {
    return ReplicaStatus{{orders_id, index}, 1, {LeaderEpoch{0}, 12}, 10, size, 50, true};
  };
  view.statuses = {{two, true, view.store, {{"/data", 100, 20}}, {log(0, 300), log(1, 5)}},
                   {three, false, {}, {}, {log(0, 900), log(1, 7), log(2, 1)}}};
  return view;
}

TEST_CASE("a snapshot comes back whole from its document") {
  const Snapshot live = snapshot_of(eventful_view(), {Capability::history}, JobId{1});
  const std::string text = snapshot_to_json(live);
  const Snapshot saved = read_well(text);

  CHECK(saved.metadata == live.metadata);
  CHECK(saved.capabilities == live.capabilities);
  CHECK(saved.taken_at == live.taken_at);
  CHECK(saved.answered_by == two);
  CHECK(!saved.controller);
  CHECK(saved.stale);
  CHECK(saved.unreachable == live.unreachable);
  CHECK(as_json(saved.store) == as_json(live.store));
  for (const BrokerId broker : {two, three}) {
    CHECK(as_json(saved.statuses.at(broker)) == as_json(live.statuses.at(broker)));
    CHECK(as_json(saved.observed.at({"orders", 0}).replicas.at(broker)) ==
          as_json(live.observed.at({"orders", 0}).replicas.at(broker)));
  }
  CHECK(snapshot_to_json(saved) == text);
}

TEST_CASE("a partition's size is its leader's, or else the largest") {
  const Snapshot snapshot = snapshot_of(eventful_view(), {}, std::nullopt);
  CHECK(snapshot.observed.at({"orders", 0}).size_bytes == 300);
  CHECK(snapshot.observed.at({"orders", 1}).size_bytes == 7);
  CHECK(snapshot.observed.size() == 2);
}

TEST_CASE("a finished job's moves are there only when asked for") {
  const Snapshot snapshot = snapshot_of(eventful_view(), {}, std::nullopt);
  CHECK(snapshot.metadata.jobs.at(JobId{1}).moves.empty());
  CHECK(snapshot.metadata.jobs.at(JobId{2}).moves.size() == 2);
}

TEST_CASE("configs show what the brokers' files say, and editing them counts") {
  Json document = *parse_json(snapshot_to_json(snapshot_of(eventful_view(), {}, std::nullopt)));
  CHECK(document["configs"]["min.insync.replicas"] == "2");
  document["configs"]["min.insync.replicas"] = 1;
  CHECK(read_well(dump_json(document)).metadata.partition({"orders", 0})->min_isr == 1);
}

TEST_CASE("a Kafka plan is a snapshot of a healthy cluster") {
  const Snapshot snapshot = read_well(R"({"version": 1, "partitions": [
      {"topic": "t", "partition": 1, "replicas": [3, 2], "log_dirs": ["any", "any"]},
      {"topic": "t", "partition": 0, "replicas": [2, 1]}]})");
  CHECK(snapshot.metadata.live_brokers() == BrokerList{one, two, three});
  CHECK(snapshot.controller == one);
  CHECK(snapshot.capabilities == all_capabilities());
  CHECK(snapshot.observed.empty());
  const Topic& topic = *snapshot.metadata.topic("t");
  CHECK(snapshot.metadata.topic(topic.id) == &topic);
  CHECK(topic.partitions[1].leader == three);
  CHECK(topic.partitions[1].isr == BrokerList{three, two});
}

TEST_CASE("what a document leaves out follows from what it has") {
  const Snapshot snapshot = read_well(R"({"configs": {"min.insync.replicas": "3"},
      "brokers": [{"id": 1, "state": "down"}, {"id": 2, "state": "drained"}],
      "partitions": [{"topic": "t", "partition": 0, "replicas": [1, 2, 3]},
                     {"topic": "t", "partition": 1, "replicas": [1]},
                     {"topic": "t", "partition": 2, "replicas": [3, 2], "adding": [3], "removing": [2]}]})");
  const std::vector<PartitionState>& partitions = snapshot.metadata.topic("t")->partitions;
  CHECK(snapshot.controller == two);
  CHECK(partitions[0].isr == BrokerList{two, three});
  CHECK(partitions[0].leader == three);
  CHECK(partitions[0].min_isr == 3);
  CHECK(!partitions[1].leader);
  CHECK(partitions[1].min_isr == 1);
  CHECK(partitions[2].leader == two);
  CHECK(partitions[2].reassignment == Reassignment{JobId{1}, {two}, {three}});
  CHECK(snapshot.metadata.jobs.at(JobId{1}).moves.size() == 1);
}

TEST_CASE("a file reads the same however it was saved") {
  const std::string clean =
      "{\"partitions\": [\n{\"topic\": \"t\", \"partition\": 0, \"replicas\": [1]}]}\n";
  std::string windows = "\xef\xbb\xbf";
  std::string utf16 = "\xff\xfe";
  for (const char letter : clean) {
    windows += letter == '\n' ? "\r\n" : std::string(1, letter);
    utf16 += {letter, '\0'};
  }
  for (const std::string& bytes : {windows, utf16}) {
    const Result<Snapshot> snapshot = snapshot_from_saved(bytes, "f.json");
    REQUIRE(snapshot.ok());
    CHECK(snapshot->metadata == read_well(clean).metadata);
  }
}

TEST_CASE("a document that cannot be true is refused with the cause") {
  const auto with = [](std::string_view partition, std::string_view rest = "") {
    return fmt::format(R"({{{}"partitions": [{{"topic": "orders", {}}}]}})", rest, partition);
  };
  const std::string_view fine = R"("partition": 0, "replicas": [1, 2])";
  const auto fine_with = [&](std::string_view more) {
    return with(fmt::format("{}, {}", fine, more));
  };
  const std::pair<std::string, std::string_view> cases[] = {
      {" ", "f.json is empty"},
      {"[]", "expected a JSON object"},
      {R"({"partitions": [)", "not JSON"},
      {R"({"partitions": [7]})", "partitions: expected an array of objects, found 7"},
      {R"({"partitions": {"a": {}}})", "partitions: expected an array of objects"},
      {std::string(100'000, '[') + std::string(100'000, ']'), "nested deeper than 64"},
      {R"({"topics": []})", "neither a snapshot nor a plan"},
      {with(fine, R"("version": 2, )"), "it has version 2"},
      {with(R"("partition": 0)"), R"(partitions[0]: expected the key "replicas")"},
      {with(R"("partition": 0, "replicas": [1, "x"])"), "partitions[0].replicas[1]: expected"},
      {with(R"("partition": 0, "replicas": [])"), "orders-0: it has no replicas"},
      {with(R"("partition": 0, "replicas": [1, 1])"), "replicas lists a broker twice"},
      {with(R"("partition": 2, "replicas": [1])"), "has partition 2 but no partition 0"},
      {with(fmt::format(R"({0}}}, {{"topic": "orders", {0})", fine)), "orders-0 is listed twice"},
      {fine_with(R"("isr": [3])"), "isr lists broker 3, which is not among its replicas 1,2"},
      {fine_with(R"("leader": 1, "isr": [2])"), "its leader 1 is not in its isr"},
      {fine_with(R"("adding": [1, 2])"), "every replica is being added"},
      {fine_with(R"("adding": [2], "removing": [2])"), "adding and removing one broker"},
      {fine_with(R"("reassignment": {"original": [3], "target": [1]})"), "is being added"},
      {fine_with(R"("reassignment": {"original": [1], "target": [3]})"), "is being removed"},
      {with(fine, R"("last_job": 2147483647, )"), "leaves no number for the next"},
      {fine_with(R"("size_bytes": -1)"), "its size is negative"},
      {with(fine, R"("brokers": [{"id": 1}, {"id": 1}], )"), "each broker once"},
      {with(fine, R"("brokers": [{"id": 1, "state": "dead"}], )"), "one of live, drained"},
      {with(fine, R"("topics": [{"name": "ordres"}], )"), "did you mean 'orders'?"},
      {with(fine, R"("configs": {"min.insync.replicas": "two"}, )"), "min.insync.replicas"}};
  for (const auto& each : cases) {
    const Result<Snapshot> snapshot = snapshot_from_saved(each.first, "f.json");
    REQUIRE_MESSAGE(!snapshot.ok(), each.first);
    const Error& error = snapshot.error();
    CHECK(error.code == ErrorCode::invalid_input);
    CHECK(error.message.starts_with("f.json"));
    CHECK_MESSAGE(error.message.find(each.second) != std::string::npos, error.message);
  }
}

TEST_CASE("a move that still holds a replica of an earlier target survives saving") {
  const Snapshot snapshot = read_well(R"({"partitions": [{"topic": "orders", "partition": 0,
      "replicas": [3, 1, 2], "reassignment": {"job": 1, "original": [1], "target": [3]}}]})");
  const Snapshot again = read_well(snapshot_to_json(snapshot));
  const PartitionState& state = again.metadata.topic("orders")->partitions.at(0);
  CHECK(state.adding() == BrokerList{three, two});
  CHECK(state.removing() == BrokerList{one, two});
}

TEST_CASE("a broker's file limits its capabilities") {
  CHECK(offered_capabilities({}) == all_capabilities());
  CHECK(offered_capabilities({{"regent.capabilities", ""}}).empty());
  CHECK(offered_capabilities({{"regent.capabilities", "logs, drain"}}) ==
        std::set{Capability::logs, Capability::drain});
}

}  // namespace
}  // namespace regent
