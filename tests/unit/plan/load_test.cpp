#include <doctest/doctest.h>

#include <cmath>

#include "cluster/base/bytes.h"
#include "tests/unit/plan/clusters.h"

namespace regent::plan_test {
namespace {

constexpr std::int64_t gib = 1024 * mebibyte;

PartitionState& add_loaded(Snapshot& snapshot, const std::string& topic, BrokerList replicas,
                           std::int64_t bytes, std::int64_t in, std::int64_t out) {
  PartitionState& state = add_partition(snapshot, topic, std::move(replicas));
  const auto index = static_cast<int>(snapshot.metadata.topics[topic].partitions.size()) - 1;
  snapshot.observed[{topic, index}] = {bytes, in, out};
  return state;
}

/// Topics of varied width, rate, retention and readers, placed in turn on brokers 1 to `used`.
Snapshot skewed_cluster(Dice& dice, std::string_view racks, int used, int partitions,
                        int least_factor = 3, int most_factor = 3) {
  Snapshot snapshot = cluster_of(racks);
  while (partitions > 0) {
    const std::string topic = "t" + std::to_string(partitions);
    const double rate = 5000 * std::pow(1.01, dice.roll(0, 200) + dice.roll(0, 200));
    const std::int64_t seconds = 3600 * dice.roll(6, 168);
    const int readers = dice.roll(0, 4);
    const int factor = dice.roll(least_factor, most_factor);
    int first = dice.roll(0, used - 1);
    for (int left = dice.roll(1, 10); left > 0; --left, --partitions, ++first) {
      BrokerList replicas;
      for (int at = 0; at < factor; ++at) replicas.push_back(BrokerId{1 + (first + at) % used});
      const auto in = static_cast<std::int64_t>(rate * dice.roll(80, 120) / 100);
      add_loaded(snapshot, topic, replicas, in * seconds, in, in * readers);
    }
  }
  return snapshot;
}

Goal by_load(const Snapshot& snapshot) {
  return goal_for(snapshot.metadata.live_brokers(), Balance::load);
}

Plan planned(const Snapshot& snapshot, const Goal& goal) {
  auto made = plan(snapshot, goal);
  REQUIRE_MESSAGE(made.ok(), made.error().message);
  return *std::move(made);
}

Snapshot carried_out(Snapshot snapshot, const Plan& made) {
  for (const Assignment& line : made.changes()) {
    PartitionState& state = snapshot.metadata.topics[line.topic].partitions[line.partition];
    state.isr = state.replicas = line.replicas;
    state.leader = line.replicas.front();
  }
  return snapshot;
}

using Measures = std::array<double, 6>;

std::map<BrokerId, Measures> measures_of(const Snapshot& snapshot) {
  std::map<BrokerId, Measures> loads;
  for (const auto& [name, seen] : snapshot.observed) {
    const BrokerList& replicas = snapshot.metadata.partition(name)->replicas;
    const auto in = static_cast<double>(*seen.bytes_in_per_second);
    for (const BrokerId id : replicas) {
      loads[id][0] += static_cast<double>(*seen.size_bytes);
      loads[id][1] += in;
      loads[id][2] += 1;
    }
    loads[replicas[0]][3] += static_cast<double>(*seen.bytes_out_per_second) +
                             in * static_cast<double>(replicas.size() - 1);
    loads[replicas[0]][4] += in;
    loads[replicas[0]][5] += 1;
  }
  return loads;
}

/// The greatest distance of one of `brokers` from their mean, on any measure.
double furthest_of(const Snapshot& snapshot, const BrokerList& brokers) {
  auto loads = measures_of(snapshot);
  double furthest = 0;
  for (int at = 0; at < 6; ++at) {
    double mean = 0;
    for (const BrokerId id : brokers) mean += loads[id][at] / static_cast<double>(brokers.size());
    for (const BrokerId id : brokers) {
      furthest = std::max(furthest, std::abs(loads[id][at] / mean - 1));
    }
  }
  return furthest;
}

bool warns_of(const Plan& made, std::string_view words) {
  return std::ranges::any_of(made.warnings,
                             [&](auto& it) { return it.find(words) != std::string::npos; });
}

void set_disk(Snapshot& snapshot, int broker, std::int64_t total) {
  const auto used = static_cast<std::int64_t>(measures_of(snapshot)[BrokerId{broker}][0]);
  snapshot.statuses[BrokerId{broker}].directories = {{"/data", total, total - used}};
}

TEST_CASE("load ends within the band near the lower bound, and stays put as rates wobble") {
  for (unsigned seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Snapshot before =
        skewed_cluster(dice, seed % 2 == 0 ? "abcabcabc" : "---------", seed < 2 ? 6 : 9, 300);
    const Goal goal = by_load(before);
    REQUIRE(furthest_of(before, goal.brokers) > 0.11);
    const Plan made = planned(before, goal);
    Snapshot after = carried_out(before, made);
    CHECK(furthest_of(after, goal.brokers) <= 0.09);
    CHECK(made.load->within_band);
    CHECK(made.warnings.empty());
    const auto stored = static_cast<std::int64_t>(9 * measures_of(after)[BrokerId{1}][0]);
    CHECK(*made.summary.bytes >= made.load->lower_bound_bytes);
    CHECK(*made.summary.bytes <= made.load->lower_bound_bytes + stored / 100);
    if (seed == 0) CHECK(planned(before, goal).proposed == made.proposed);

    for (auto& [name, seen] : after.observed) {
      *seen.size_bytes += *seen.size_bytes * dice.roll(-10, 10) / 1000;
      *seen.bytes_in_per_second += *seen.bytes_in_per_second * dice.roll(-5, 5) / 100;
      *seen.bytes_out_per_second += *seen.bytes_out_per_second * dice.roll(-5, 5) / 100;
    }
    CHECK(planned(after, goal).changes().empty());
  }
}

TEST_CASE("on any small cluster a plan by load is valid, and a second one is empty") {
  for (unsigned seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const int brokers = dice.roll(3, 8);
    const std::string racks = dice.racks(brokers, 4);
    const int used = dice.roll(3, brokers);
    const Snapshot before = skewed_cluster(dice, racks, used, dice.roll(1, 30), 1, 3);
    Goal goal = by_load(before);
    if (seed % 3 == 0) goal.brokers = dice.pick(goal.brokers, dice.roll(3, brokers));
    if (seed % 5 == 0) goal.topics = {before.metadata.topics.begin()->first};
    if (seed % 7 == 0) goal.replication_factor = dice.roll(1, 3);
    goal.allow_decrease = true;
    const Plan made = planned(before, goal);
    for (std::size_t at = 0; at < made.proposed.size(); ++at) {
      const BrokerList& replicas = made.proposed[at].replicas;
      REQUIRE(is_spread(before.metadata, goal.brokers, replicas));
      REQUIRE(std::ssize(replicas) ==
              goal.replication_factor.value_or(made.current[at].replicas.size()));
    }
    if (made.load->within_band) CHECK(*made.summary.bytes >= made.load->lower_bound_bytes);
    CHECK(planned(carried_out(before, made), goal).changes().empty());
  }
}

TEST_CASE("load that reordering can even is not copied") {
  Snapshot snapshot = cluster_of("----");
  for (int at = 0; at < 40; ++at) {
    const BrokerList replicas{BrokerId{1 + at % 4}, BrokerId{1 + (at + 1) % 4}};
    add_loaded(snapshot, "orders", replicas, gib, mebibyte, at % 4 == 0 ? 2 * mebibyte : mebibyte);
  }
  for (int at = 0; at < 12; ++at) {
    add_loaded(snapshot, "wide", ids({1, 2, 3, 4}), gib, mebibyte, at % 2 * 4 * mebibyte);
  }
  const Plan made = planned(snapshot, by_load(snapshot));
  CHECK(made.summary.copies == 0);
  CHECK(furthest_of(carried_out(snapshot, made), ids({1, 2, 3, 4})) <= 0.09);
}

TEST_CASE("neither few partitions nor trivial traffic cause changes") {
  Snapshot snapshot = cluster_of("---");
  for (const BrokerList& replicas : {ids({1, 2}), ids({2, 3}), ids({3, 1}), ids({1, 2})}) {
    add_loaded(snapshot, "orders", replicas, 100'000, raw(replicas[0]) == 1 ? 500 : 0, 0);
  }
  const Plan made = planned(snapshot, by_load(snapshot));
  CHECK(made.changes().empty());
  CHECK(made.warnings.empty());
  CHECK(made.load->within_band);
  CHECK(planned(cluster_of("ab"), goal_for(ids({1, 2}), Balance::load)).proposed.empty());
}

TEST_CASE("shares follow disks that really differ") {
  Dice dice(1);
  Snapshot snapshot = skewed_cluster(dice, "------", 6, 300, 2, 2);
  for (int id = 1; id <= 6; ++id) set_disk(snapshot, id, (50'000 + 100 * id) * gib);
  CHECK_FALSE(planned(snapshot, by_load(snapshot)).load->by_capacity);
  for (int id = 1; id <= 6; ++id) set_disk(snapshot, id, (id <= 2 ? 100'000 : 50'000) * gib);
  const Plan made = planned(snapshot, by_load(snapshot));
  CHECK(made.load->by_capacity);
  auto loads = measures_of(carried_out(snapshot, made));
  for (int at = 0; at < 6; ++at) {
    double total = 0;
    for (const auto& [id, load] : loads) total += load[at];
    for (const auto& [id, load] : loads) {
      CHECK(std::abs(load[at] / (total * (raw(id) <= 2 ? 2 : 1) / 8) - 1) <= 0.09);
    }
  }
}

TEST_CASE("copies leave a tenth of each disk free, even before any replica is deleted") {
  Dice dice(2);
  Snapshot snapshot = skewed_cluster(dice, "----", 3, 100, 2, 2);
  const std::int64_t total = 10'000 * gib;
  for (int id = 1; id <= 3; ++id) set_disk(snapshot, id, total);
  snapshot.statuses[BrokerId{4}].directories = {{"/data", total, total / 10 + 50 * gib}};
  const Plan made = planned(snapshot, by_load(snapshot));
  CHECK(made.summary.brokers[3].bytes_in > 40 * gib);
  CHECK(made.summary.brokers[3].bytes_in <= 50 * gib);
  CHECK(warns_of(made, "the free disk space of broker 4"));

  snapshot.statuses[BrokerId{4}].directories[0].free_bytes = gib;
  const auto forced = plan(snapshot, goal_for(ids({1, 4}), Balance::load));
  REQUIRE_FALSE(forced.ok());
  CHECK(forced.error().code == ErrorCode::unsafe);
}

TEST_CASE("copies must fit in whichever directory the broker chooses, and in no unknown one") {
  Dice dice(2);
  Snapshot snapshot = skewed_cluster(dice, "----", 3, 100, 2, 2);
  const std::int64_t total = 10'000 * gib;
  for (int id = 1; id <= 3; ++id) set_disk(snapshot, id, 2 * total);
  Plan made = planned(snapshot, by_load(snapshot));
  CHECK(made.summary.brokers[3].after.replicas == 0);
  CHECK(warns_of(made, "the disk space of broker 4 is unknown"));
  set_disk(snapshot, 1, 4 * total);
  CHECK(plan(snapshot, by_load(snapshot)).error().code == ErrorCode::unsafe);

  snapshot.statuses[BrokerId{4}].directories = {{"/a", total, total / 10 + 50 * gib},
                                                {"/b", total, total}};
  made = planned(snapshot, by_load(snapshot));
  CHECK(made.summary.brokers[3].bytes_in > 0);
  CHECK(made.summary.brokers[3].bytes_in <= 50 * gib);
}

TEST_CASE("a forced copy that uses a disk's reserve is warned of") {
  Snapshot snapshot = cluster_of("--");
  add_loaded(snapshot, "orders", ids({1}), 95 * gib, 0, 0);
  set_disk(snapshot, 2, 100 * gib);
  CHECK(warns_of(planned(snapshot, goal_for(ids({2}), Balance::load)), "over 90% full"));
  set_disk(snapshot, 2, 95 * gib);
  CHECK(plan(snapshot, goal_for(ids({2}), Balance::load)).error().code == ErrorCode::unsafe);
}

TEST_CASE("a limit on bytes is kept, and more of it buys more balance") {
  Dice dice(3);
  const Snapshot snapshot = skewed_cluster(dice, "-----", 4, 120, 2, 2);
  Goal goal = by_load(snapshot);
  const std::int64_t needed = *planned(snapshot, goal).summary.bytes;
  double furthest = 2;
  for (const std::int64_t limit :
       {std::int64_t{0}, needed / 30, needed / 4, needed / 2, 2 * needed}) {
    goal.max_bytes = limit;
    const Plan made = planned(snapshot, goal);
    CHECK(*made.summary.bytes <= limit);
    CHECK(warns_of(made, "--max-bytes") == (limit < needed));
    const double reached = furthest_of(carried_out(snapshot, made), goal.brokers);
    CHECK(reached < std::exchange(furthest, reached));
  }
  goal.max_bytes = 1;
  goal.brokers = ids({2, 3, 4, 5});
  CHECK(plan(snapshot, goal).error().code == ErrorCode::unsafe);
  goal.balance = Balance::replicas;
  CHECK(plan(snapshot, goal).error().code == ErrorCode::unsafe);
}

TEST_CASE("partitions too hot for any broker are named and kept apart, and the rest is evened") {
  Dice dice(4);
  Snapshot snapshot = skewed_cluster(dice, "abcabcabc", 9, 300);
  for (int count = 0; count < 2; ++count) {
    add_loaded(snapshot, "viral", ids({1, 2, 3}), gib, 1000, 500 * mebibyte);
  }
  const Plan made = planned(snapshot, by_load(snapshot));
  REQUIRE(made.load->too_hot.size() == 2);
  CHECK(made.load->too_hot[0].measure == LoadMeasure::bytes_out);
  CHECK_FALSE(made.load->within_band);
  CHECK(warns_of(made, "viral-1 is too hot"));
  const Snapshot after = carried_out(snapshot, made);
  BrokerList others = after.metadata.live_brokers();
  for (const PartitionState& state : after.metadata.topic("viral")->partitions) {
    std::erase(others, state.replicas[0]);
  }
  CHECK(others.size() == 7);
  CHECK(furthest_of(after, others) <= 0.15);
  CHECK(planned(after, by_load(after)).changes().empty());
}

TEST_CASE("what is unknown is estimated or left out, and never taken as zero") {
  Snapshot snapshot = cluster_of("--");
  for (int at = 0; at < 20; ++at) {
    add_loaded(snapshot, "orders", {BrokerId{1 + at % 2}}, gib, mebibyte, mebibyte);
  }
  for (int at = 0; at < 12; at += 2) snapshot.observed.erase({"orders", at});
  Plan made = planned(snapshot, by_load(snapshot));
  CHECK(made.changes().empty());
  CHECK(warns_of(made, "orders-0"));
  CHECK_FALSE(made.summary.brokers[0].after.bytes_in_per_second);

  for (auto& [name, seen] : snapshot.observed) seen.bytes_out_per_second.reset();
  made = planned(snapshot, by_load(snapshot));
  CHECK(made.load->measures.size() == 5);
  CHECK(warns_of(made, "traffic out is not balanced"));
  snapshot.observed.clear();
  CHECK(plan(snapshot, by_load(snapshot)).error().code == ErrorCode::invalid_input);
}

TEST_CASE("many small partitions of unknown rate do not stop traffic from being balanced") {
  Snapshot snapshot = cluster_of("--");
  for (int at = 0; at < 50; ++at) add_partition(snapshot, "offsets", {BrokerId{1 + at % 2}}, 1000);
  for (int at = 0; at < 8; ++at) {
    add_loaded(snapshot, "orders", {BrokerId{1 + at % 2}}, gib, at % 2 * mebibyte, 0);
  }
  const Plan made = planned(snapshot, by_load(snapshot));
  CHECK(made.load->measures.size() == 6);
  CHECK(made.load->within_band);
  CHECK(made.summary.copies == 4);
}

TEST_CASE("moving and lagging partitions stay, and closed or drained brokers gain nothing") {
  Dice dice(5);
  Snapshot snapshot = skewed_cluster(dice, "------", 4, 100, 2, 2);
  for (int count = 0; count < 5; ++count) {
    add_loaded(snapshot, "lagging", ids({1, 2}), 20 * gib, mebibyte, 0).isr = ids({1});
    add_loaded(snapshot, "moving", ids({1, 2, 3}), 20 * gib, mebibyte, 0).reassignment = {
        JobId{1}, ids({2, 3}), ids({1, 2})};
  }
  snapshot.failed_log_dirs[BrokerId{6}] = {"/data"};
  snapshot.metadata.brokers[BrokerId{5}].drained = true;
  for (const Balance balance : {Balance::load, Balance::replicas}) {
    const Plan made = planned(snapshot, goal_for(ids({1, 2, 3, 4, 5, 6}), balance));
    CHECK(made.summary.brokers[4].after.replicas > 30);
    CHECK(made.summary.brokers[4].after.leaders == 0);
    CHECK(made.summary.brokers[5].after.replicas == 0);
    if (balance != Balance::load) continue;
    for (const Assignment& line : made.changes()) CHECK(line.topic.starts_with('t'));
  }
}

TEST_CASE("a new broker is filled from many topics") {
  Snapshot snapshot = cluster_of("----");
  for (int at = 0; at < 120; ++at) {
    const std::string topic = "t" + std::to_string(at / 12);
    add_loaded(snapshot, topic, {BrokerId{1 + at % 3}}, gib, mebibyte, mebibyte);
  }
  std::map<std::string, int> taken;
  for (const Assignment& line : planned(snapshot, by_load(snapshot)).changes()) {
    CHECK(++taken[line.topic] <= 3);
  }
  CHECK(taken.size() == 10);
}

TEST_CASE("balancing replicas moves the smallest that it may, and takes no unknown for small") {
  Snapshot snapshot = cluster_of("---");
  for (int at = 0; at < 12; ++at) {
    add_partition(snapshot, "orders", {BrokerId{1 + at % 2}}, 100 + at * 5 % 12);
  }
  // Broker 1 holds the even sizes from 100 to 110, and broker 2 the odd ones.
  CHECK(planned(snapshot, goal_for(ids({1, 2, 3}))).summary.bytes == 100 + 101 + 102 + 103);
  snapshot.observed.erase({"orders", 0});
  CHECK(planned(snapshot, goal_for(ids({1, 2, 3}))).summary.bytes == 101 + 102 + 103 + 104);

  Snapshot narrow = cluster_of("--");
  for (const int size : {7, 3, 9, 1}) add_partition(narrow, std::to_string(size), ids({1}), size);
  CHECK(planned(narrow, goal_for(ids({1, 2}))).summary.bytes == 1 + 3);
}

TEST_CASE("balancing bytes takes a band, and balancing leaders never copies") {
  Snapshot snapshot = cluster_of("aab");
  for (int at = 0; at < 100; ++at) add_partition(snapshot, "orders", ids({1, 2}), 10);
  CHECK(planned(snapshot, goal_for(ids({1, 3}), Balance::leaders)).summary.copies == 0);
  CHECK(planned(snapshot, goal_for(ids({1, 2, 3}), Balance::leaders)).summary.copies == 0);

  Goal goal = goal_for(ids({1, 2, 3}), Balance::bytes);
  goal.rack_aware = false;
  const std::int64_t tight = planned(snapshot, goal).summary.copies;
  goal.band = 0.3;
  const std::int64_t loose = planned(snapshot, goal).summary.copies;
  CHECK(loose >= 47);
  CHECK(loose < tight);
  goal.balance = Balance::replicas;
  CHECK(plan(snapshot, goal).error().code == ErrorCode::invalid_usage);
}

}  // namespace
}  // namespace regent::plan_test
