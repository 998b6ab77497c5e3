#include <doctest/doctest.h>

#include <cmath>

#include "admin/plan/plan.h"
#include "tests/unit/plan/clusters.h"

namespace regent::plan_test {
namespace {

void check_refused(const Snapshot& snapshot, const Goal& goal, ErrorCode code,
                   const std::string& words) {
  const auto made = plan(snapshot, goal);
  REQUIRE_FALSE(made.ok());
  CHECK(made.error().code == code);
  CHECK_MESSAGE(made.error().message.find(words) != std::string::npos, made.error().message);
}

TEST_CASE("a goal that cannot be reached is refused with its cause") {
  Snapshot snapshot = cluster_of("----");
  snapshot.metadata.brokers[BrokerId{4}].liveness = Liveness::down;
  add_partition(snapshot, "orders", ids({1, 2, 3}));
  check_refused(snapshot, goal_for(ids({1, 2})), ErrorCode::invalid_replication_factor,
                "--replication-factor 2 --allow-decrease");
  check_refused(snapshot, goal_for(ids({1, 2, 9})), ErrorCode::unknown_broker, "no broker 9");
  check_refused(snapshot, goal_for(ids({1, 2, 4})), ErrorCode::broker_down, "broker 4 is down");

  Goal goal = goal_for(ids({1, 2, 3}), Balance::bytes);
  check_refused(snapshot, goal, ErrorCode::invalid_input, "size_bytes");
  goal.replication_factor = 4;
  check_refused(snapshot, goal, ErrorCode::invalid_replication_factor, "from 1 to 3");
  goal.replication_factor = 2;
  check_refused(snapshot, goal, ErrorCode::unsafe, "orders (3 replicas)");
  goal.topics = {"ordres"};
  check_refused(snapshot, goal, ErrorCode::unknown_topic, "Did you mean \"orders\"");
}

TEST_CASE("a goal without partitions gives an empty plan") {
  for (const Balance balance : {Balance::replicas, Balance::bytes, Balance::none}) {
    const auto made = plan(cluster_of("ab"), goal_for(ids({1, 2}), balance));
    REQUIRE(made.ok());
    CHECK(plan_to_json(made->proposed) == R"({"version":1,"partitions":[]})");
  }
}

TEST_CASE("lowering the factor drops dead and out-of-sync copies first, whatever the balance") {
  Snapshot snapshot = cluster_of("----");
  snapshot.metadata.brokers[BrokerId{4}].liveness = Liveness::down;
  for (int count = 0; count < 6; ++count) {
    add_partition(snapshot, "orders", ids({4, 1, 2, 3}), 1000).isr = ids({2, 3});
  }
  for (const Balance balance : {Balance::replicas, Balance::bytes, Balance::none}) {
    Goal goal = goal_for(ids({1, 2, 3}), balance);
    goal.replication_factor = 2;
    goal.allow_decrease = true;
    const auto made = plan(snapshot, goal);
    for (const Assignment& line : made->proposed) {
      CHECK(std::ranges::is_permutation(line.replicas, ids({2, 3})));
    }
  }
}

TEST_CASE("raising the factor keeps each list's start") {
  Snapshot snapshot = cluster_of("aabbcc");
  for (int count = 0; count < 12; ++count) add_partition(snapshot, "offsets", ids({1}));
  Goal goal = goal_for(snapshot.metadata.live_brokers(), Balance::none);
  goal.replication_factor = 3;
  const auto made = plan(snapshot, goal);
  CHECK(made->summary.copies == 24);
  CHECK(made->summary.leader_changes == 0);
  for (int at = 2; at < 6; ++at) CHECK(made->summary.brokers[at].after.replicas == 6);
}

TEST_CASE("a moving partition counts at its target") {
  Snapshot snapshot = cluster_of("--");
  add_partition(snapshot, "orders", ids({1}));
  add_partition(snapshot, "orders", ids({2, 1})).reassignment = {JobId{1}, ids({1}), ids({2})};
  const auto made = plan(snapshot, goal_for(ids({1, 2})));
  CHECK(made->changes().empty());
  CHECK(made->current[1].replicas == ids({2}));
  CHECK(made->warnings.size() == 1);
}

TEST_CASE("racks can be ignored") {
  Snapshot snapshot = cluster_of("aab");
  add_partition(snapshot, "orders", ids({1, 2}));
  Goal goal = goal_for(ids({1, 2, 3}));
  CHECK(plan(snapshot, goal)->summary.copies == 1);
  goal.rack_aware = false;
  CHECK(plan(snapshot, goal)->summary.copies == 0);
}

TEST_CASE("emptying one broker moves only its replicas, to the best rack and evenly") {
  Snapshot snapshot = cluster_of("abcaab");
  snapshot.metadata.brokers[BrokerId{2}].liveness = Liveness::down;
  for (int count = 0; count < 4; ++count) add_partition(snapshot, "orders", ids({2, 1, 3}));
  add_partition(snapshot, "other", ids({2, 6}));
  Goal goal = goal_for(ids({4, 5, 6}), Balance::none);
  goal.only_on = BrokerId{1};
  const auto made = plan(snapshot, goal);
  REQUIRE(made->proposed.size() == 4);
  CHECK(std::ranges::count(made->proposed, ids({2, 4, 3}), &Assignment::replicas) == 2);
  CHECK(std::ranges::count(made->proposed, ids({2, 5, 3}), &Assignment::replicas) == 2);

  goal.brokers = ids({3});
  check_refused(snapshot, goal, ErrorCode::invalid_replication_factor, "orders-0");
}

TEST_CASE("the summary gives bytes and the time of the busiest broker, or says it does not know") {
  Snapshot snapshot = cluster_of("---");
  add_partition(snapshot, "orders", ids({1}), 3000);
  add_partition(snapshot, "orders", ids({1}), 1000);
  add_partition(snapshot, "orders", ids({1}));
  const PlanSummary known =
      summarise(snapshot, {{"orders", 0, ids({2})}, {"orders", 1, ids({1, 3})}}, 1000);
  CHECK(known.copies == 2);
  CHECK(known.removals == 1);
  CHECK(known.leader_changes == 1);
  CHECK(known.bytes == 4000);
  CHECK(known.duration_ms == 4s);
  CHECK(known.brokers[1].after.bytes == 3000);
  CHECK_FALSE(known.brokers[0].after.bytes);

  const PlanSummary unknown = summarise(snapshot, {{"orders", 2, ids({2})}}, 1000);
  CHECK_FALSE(unknown.bytes);
  CHECK_FALSE(unknown.duration_ms);
}

TEST_CASE("balancing bytes ends within 2% of the mean, copying at most 1.05 times the least") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Snapshot snapshot = cluster_of(seed % 2 == 0 ? "abcabcabcabc" : "------------");
    const int old_per_rack = dice.roll(2, 3);
    for (int count = dice.roll(200, 900); count > 0; --count) {
      BrokerList replicas;
      for (int rack = 1; rack <= 3; ++rack) {
        replicas.push_back(BrokerId{rack + 3 * dice.roll(0, old_per_rack - 1)});
      }
      const double bytes = 1e6 * std::pow(1.001, dice.roll(0, 3500) + dice.roll(0, 3500));
      add_partition(snapshot, "t" + std::to_string(count % 40),
                    dice.pick(replicas, dice.roll(2, 3)), static_cast<std::int64_t>(bytes));
    }
    BrokerList targets = snapshot.metadata.live_brokers();
    if (seed % 4 == 1) targets.erase(targets.begin());
    const auto made = plan(snapshot, goal_for(targets, Balance::bytes));
    for (const Assignment& line : made->proposed) {
      REQUIRE(is_spread(snapshot.metadata, targets, line.replicas));
    }
    double mean = 0;
    for (const BrokerChange& broker : made->summary.brokers) {
      mean += static_cast<double>(*broker.after.bytes) / static_cast<double>(targets.size());
    }
    double must_move = 0;
    for (const BrokerChange& broker : made->summary.brokers) {
      if (!contains(targets, broker.id)) continue;
      CHECK(std::abs(static_cast<double>(*broker.after.bytes) / mean - 1) <= 0.02);
      must_move += std::max(0.0, mean - static_cast<double>(*broker.before.bytes));
    }
    CHECK(static_cast<double>(*made->summary.bytes) / must_move <= 1.05);
  }
}

TEST_CASE("bytes are evened within a rack that cannot reach the mean, with a warning") {
  Snapshot snapshot = cluster_of("abb");
  for (int count = 0; count < 100; ++count) add_partition(snapshot, "orders", ids({1, 2}), 10);
  const auto made = plan(snapshot, goal_for(ids({1, 2, 3}), Balance::bytes));
  CHECK(*made->summary.brokers[2].after.bytes >= 490);
  CHECK(*made->summary.bytes <= 500);
  CHECK(made->warnings.size() == 1);
}

}  // namespace
}  // namespace regent::plan_test
