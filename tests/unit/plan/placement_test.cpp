#include "cluster/controller/placement.h"

#include <doctest/doctest.h>

#include "tests/unit/plan/clusters.h"

namespace regent::plan_test {
namespace {

void create_topic(Snapshot& snapshot, const std::string& topic, int count, int factor) {
  const BrokerList brokers = snapshot.metadata.live_brokers();
  const auto lists = place_partitions(snapshot.metadata, topic, brokers, count, factor);
  REQUIRE(std::ssize(lists) == count);
  for (const BrokerList& list : lists) {
    REQUIRE(std::ssize(list) == factor);
    REQUIRE(is_spread(snapshot.metadata, brokers, list));
    add_partition(snapshot, topic, list);
  }
}

std::int64_t gap_in(const Snapshot& snapshot, std::int64_t BrokerLoad::* measure) {
  std::vector<std::int64_t> counts;
  for (const auto& broker : summarise(snapshot, {}, {}).brokers) {
    counts.push_back(broker.before.*measure);
  }
  return std::ranges::max(counts) - std::ranges::min(counts);
}

/// The largest share of one broker's leaderships that would fall to one other.
double heaviest_succession(const Snapshot& snapshot) {
  std::map<BrokerId, std::map<BrokerId, int>> successors;
  std::map<BrokerId, double> leads;
  snapshot.metadata.for_each_partition([&](auto&, auto, const PartitionState& state) {
    ++successors[state.replicas[0]][state.replicas[1]];
    ++leads[state.replicas[0]];
  });
  double heaviest = 0;
  for (const auto& [leader, counts] : successors) {
    for (const auto& entry : counts) heaviest = std::max(heaviest, entry.second / leads[leader]);
  }
  return heaviest;
}

TEST_CASE("a new topic is placed so that the planner would not move a replica of it") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const int brokers = dice.roll(1, 12);
    Snapshot snapshot = cluster_of(dice.racks(brokers, 5));
    Goal goal = goal_for(snapshot.metadata.live_brokers());
    for (int count = dice.roll(0, 20); count > 0; --count) {
      add_partition(snapshot, "old", dice.pick(goal.brokers, dice.roll(1, brokers)));
    }
    create_topic(snapshot, "new", dice.roll(1, 30), dice.roll(1, std::min(brokers, 5)));
    goal.topics = {"new"};
    REQUIRE(plan(snapshot, goal)->summary.copies == 0);
  }
}

TEST_CASE("new topics even out replicas, leaders and who takes over from a leader") {
  Snapshot snapshot = cluster_of("abcabcabc");
  std::int64_t leader_gap = 1;
  SUBCASE("one wide topic") { create_topic(snapshot, "wide", 10'000, 3); }
  SUBCASE("a topic that grows") {
    for (int step = 0; step < 30; ++step) create_topic(snapshot, "growing", 18, 3);
  }
  SUBCASE("many small topics") {
    for (int topic = 0; topic < 400; ++topic) {
      create_topic(snapshot, std::to_string(topic), 1 + topic % 2, 3);
    }
    leader_gap = 2;  // Totals choose a lone partition's brokers, and one of those must lead.
  }
  CHECK(gap_in(snapshot, &BrokerLoad::replicas) <= 1);
  CHECK(gap_in(snapshot, &BrokerLoad::leaders) <= leader_gap);
  // Six brokers are in other racks, so a sixth is the least possible.
  CHECK(heaviest_succession(snapshot) < 0.25);
}

}  // namespace
}  // namespace regent::plan_test
