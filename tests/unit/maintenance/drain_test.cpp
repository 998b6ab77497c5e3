// Draining Apache Kafka by reordering its replica lists.

#include "admin/operations/drain.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "admin/plan/plan.h"
#include "cluster/controller/moves.h"
#include "tests/unit/maintenance/fake_kafka.h"

namespace regent {
namespace {

/// "123 234 341 412": the replicas of each partition.
std::string lists_of(FakeKafka& kafka) {
  std::string text;
  for (const PartitionState& state : kafka.partitions()) text += to_string(state.replicas) + " ";
  std::erase(text, ',');
  return text.substr(0, text.size() - 1);
}

std::string leaders_of(FakeKafka& kafka) {
  std::string text;
  for (const PartitionState& state : kafka.partitions()) text += std::to_string(raw(*state.leader));
  return text;
}

DrainReport drained(FakeKafka& kafka, int broker, bool drain = true) {
  DrainReport report;
  run_to_the_end(kafka, [&]() -> Status {
    REGENT_ASSIGN(made, set_drained(kafka, {{BrokerId{broker}, drain}}));
    report = made;
    return {};
  });
  return report;
}

DrainReport undrained(FakeKafka& kafka, int broker) { return drained(kafka, broker, false); }

void give_replicas(FakeKafka& kafka, int partition, const std::vector<int>& ids) {
  PartitionState& state = kafka.partitions()[partition];
  state.replicas.clear();
  for (const int id : ids) state.replicas.push_back(BrokerId{id});
  state.isr = state.replicas;
  state.leader = state.replicas.front();
  state.min_isr = std::min(2, state.replication_factor());
}

TEST_CASE_FIXTURE(StateFolder,
                  "a drain and its undrain end the same, wherever they are cut short") {
  with_every_fault([&](FakeKafka& kafka, Fault fault) {
    clear();
    drained(kafka, 1);
    CHECK(lists_of(kafka) == "231 234 341 421");
    CHECK(kafka.partitions()[0].leader == BrokerId{2});
    CHECK(kafka.cluster.metadata.broker(BrokerId{1})->drained);
    undrained(kafka, 1);
    CHECK(lists_of(kafka) == "123 234 341 412");
    if (fault != Fault::bystander) CHECK(leaders_of(kafka) == "1234");
    CHECK_FALSE(kafka.cluster.metadata.broker(BrokerId{1})->drained);
    CHECK(kafka.most_copies_into_a_broker == 0);
    CHECK(std::filesystem::is_empty(path + "/regent"));
  });
}

TEST_CASE_FIXTURE(StateFolder, "a drain never cancels a move that begins while it runs") {
  for (int at = 0; at < 6; ++at) {
    clear();
    FakeKafka kafka(Fault::none, 0);
    kafka.time_to_catch_up = 1h;
    const BrokerList target{BrokerId{1}, BrokerId{2}, BrokerId{4}};
    kafka.before_call = [&](int call) {
      if (call != at) return;
      claim_for_move(kafka.partitions()[0], JobId{}, target);
      start_move(kafka.partitions()[0]);
    };
    drained(kafka, 1);
    CHECK(eventual_replicas(kafka.partitions()[0]) == target);
    CHECK(kafka.partitions()[3].replicas.back() == BrokerId{1});
  }
}

TEST_CASE_FIXTURE(StateFolder, "several drains are undone in any order") {
  std::vector<int> order{1, 2, 3};
  do {
    FakeKafka kafka(Fault::none, 0);
    for (const int broker : {2, 1, 3}) drained(kafka, broker);
    CHECK(leaders_of(kafka).substr(1) == "444");
    undrained(kafka, order[0]);
    CHECK(kafka.partitions()[0].leader == BrokerId{order[0]});
    undrained(kafka, order[1]);
    CHECK(leaders_of(kafka).find(std::to_string(order[2])) == std::string::npos);
    undrained(kafka, order[2]);
    CHECK(lists_of(kafka) == "123 234 341 412");
    CHECK(std::filesystem::is_empty(path + "/regent"));
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE_FIXTURE(StateFolder, "an undrain leaves alone what was reassigned since") {
  FakeKafka kafka(Fault::none, 0);
  give_replicas(kafka, 1, {1, 3, 4});
  give_replicas(kafka, 2, {1, 4, 2});
  drained(kafka, 1);
  give_replicas(kafka, 0, {4, 3, 1});
  give_replicas(kafka, 1, {4, 3, 1});
  give_replicas(kafka, 2, {4, 1, 2});
  const DrainReport report = undrained(kafka, 1);
  CHECK(lists_of(kafka) == "431 431 412 412");
  CHECK(std::ranges::count(report.left, DrainObstacle::changed_since, &LeftPartition::reason) == 3);
  CHECK_FALSE(report.is_unfinished());
}

TEST_CASE_FIXTURE(StateFolder, "a topic that was made again is not given its namesake's order") {
  FakeKafka kafka(Fault::none, 0);
  drained(kafka, 1);
  Topic& topic = kafka.cluster.metadata.topics.at("orders");
  topic.id = TopicId{{7, 7}};
  kafka.cluster.metadata.topic_names = {{topic.id, topic.name}};
  undrained(kafka, 1);
  CHECK(lists_of(kafka) == "231 234 341 421");
}

TEST_CASE_FIXTURE(StateFolder, "a drain says what it cannot hand over, and a rerun does the rest") {
  FakeKafka kafka(Fault::none, 0);
  give_replicas(kafka, 1, {1});
  give_replicas(kafka, 2, {1, 2});
  give_replicas(kafka, 3, {1, 3, 4});
  kafka.partitions()[3].reassignment = Reassignment{.original = {BrokerId{1}, BrokerId{3}},
                                                    .target = kafka.partitions()[3].replicas};
  kafka.partitions()[3].isr.pop_back();
  kafka.stop(BrokerId{2});
  const DrainReport first = drained(kafka, 1);
  CHECK(lists_of(kafka) == "321 1 21 134");
  REQUIRE(first.left.size() == 3);
  CHECK(first.left[0].reason == DrainObstacle::no_other_replica);
  CHECK(first.left[1].reason == DrainObstacle::not_in_sync);
  CHECK(first.left[2].reason == DrainObstacle::moving);
  CHECK(first.still_leading.size() == 3);
  CHECK(first.is_unfinished());

  kafka.start(BrokerId{2});
  kafka.rest();
  CHECK_FALSE(drained(kafka, 1).is_unfinished());
  CHECK(leaders_of(kafka) == "3123");
  undrained(kafka, 1);
  CHECK(lists_of(kafka) == "123 1 12 134");
}

TEST_CASE_FIXTURE(StateFolder, "without the record, an undrain gives the broker an even share") {
  FakeKafka kafka(Fault::none, 0);
  const std::vector<PartitionState> four = kafka.partitions();
  for (int more = 0; more < 5; ++more) {
    kafka.partitions().insert(kafka.partitions().end(), four.begin(), four.end());
  }
  drained(kafka, 1);
  clear();
  // Draining again from the other machine must not pass for a record of the first drain.
  drained(kafka, 1);
  CHECK(undrained(kafka, 1).by_share);
  for (const char broker : {'1', '2', '3', '4'}) {
    CHECK(std::ranges::count(leaders_of(kafka), broker) >= 4);
  }
  CHECK(std::ranges::count(leaders_of(kafka), '1') == 6);
  CHECK(undrained(kafka, 1).lists_reordered == 0);
}

TEST_CASE_FIXTURE(StateFolder, "a record is dropped once its broker was undrained from elsewhere") {
  FakeKafka kafka(Fault::none, 0);
  drained(kafka, 1);
  kafka.cluster.metadata.brokers.at(BrokerId{1}).drained = false;
  CHECK_FALSE(undrained(kafka, 1).was_drained);
  CHECK(lists_of(kafka) == "231 234 341 421");
  CHECK(std::filesystem::is_empty(path + "/regent"));
}

TEST_CASE_FIXTURE(StateFolder, "a cluster that refuses the mark is still drained and undrained") {
  FakeKafka kafka(Fault::none, 0);
  kafka.refuses_configs = true;
  CHECK(drained(kafka, 1).warnings.size() == 1);
  CHECK(drained(kafka, 1).was_drained);
  CHECK(leaders_of(kafka) == "2234");
  undrained(kafka, 1);
  CHECK(lists_of(kafka) == "123 234 341 412");
}

TEST_CASE_FIXTURE(StateFolder, "an undrain that would lose a list's old order is refused whole") {
  FakeKafka kafka(Fault::none, 0);
  drained(kafka, 1);
  REQUIRE(kafka.cordon(kafka.cluster, BrokerId{4}).ok());
  const auto refused = set_drained(kafka, {{BrokerId{1}, false}});
  REQUIRE_FALSE(refused.ok());
  CHECK(refused.error().code == ErrorCode::unsafe);
  CHECK(lists_of(kafka) == "231 234 341 421");
  CHECK_FALSE(set_drained(kafka, {{BrokerId{4}}}).ok());
  CHECK_FALSE(kafka.cluster.metadata.broker(BrokerId{4})->drained);
}

TEST_CASE_FIXTURE(StateFolder, "a state file that is not this cluster's drain stops everything") {
  FakeKafka kafka(Fault::none, 0);
  const std::string file = path + "/state.json";
  for (const char* text : {"{", "[]", R"({"drain_state_version": 2, "cluster_id": "fake"})",
                           R"({"drain_state_version": 1, "cluster_id": "other"})",
                           R"({"drain_state_version": 1, "cluster_id": "fake", "lists": 3})"}) {
    std::ofstream(file) << text;
    const auto refused = set_drained(kafka, {{BrokerId{1}}, file});
    REQUIRE_FALSE(refused.ok());
    CHECK(refused.error().message.starts_with(file));
    CHECK(lists_of(kafka) == "123 234 341 412");
  }
}

TEST_CASE_FIXTURE(StateFolder, "a plan that would undo a drain is warned of") {
  FakeKafka kafka(Fault::none, 0);
  const std::vector<Assignment> old{{"orders", 0, kafka.partitions()[0].replicas}};
  drained(kafka, 1);
  CHECK(warnings_about(kafka.cluster, old) ==
        std::vector<std::string>{"the plan lets a drained broker lead orders-0 again"});
}

}  // namespace
}  // namespace regent
