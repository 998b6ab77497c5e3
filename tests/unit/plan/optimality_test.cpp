// The planner against two slow, plain solvers: trying everything, and LEMON on the whole network.

#include <doctest/doctest.h>
#include <lemon/network_simplex.h>
#include <lemon/smart_graph.h>

#include "cluster/model/rack_spread.h"
#include "tests/unit/plan/clusters.h"

namespace regent::plan_test {
namespace {

struct Scale {
  int brokers = 0;
  int topics = 0;
  int width = 0;
};

struct RandomCase {
  Snapshot snapshot;
  Goal goal;
};

RandomCase random_case(unsigned seed, const Scale& most) {
  Dice dice(seed);
  const int brokers = dice.roll(3, most.brokers);
  RandomCase made{cluster_of(dice.racks(brokers, 5))};
  const BrokerList all = made.snapshot.metadata.live_brokers();
  const BrokerList old = dice.pick(all, dice.roll(2, brokers));
  Goal& goal = made.goal = goal_for(dice.pick(all, dice.roll(2, brokers)),
                                    seed % 3 == 0 ? Balance::none : Balance::replicas);
  const int widest = static_cast<int>(std::min({old.size(), goal.brokers.size(), std::size_t{5}}));
  if (dice.roll(0, 3) == 0) goal.replication_factor = dice.roll(1, widest);
  goal.allow_decrease = true;
  goal.topics.emplace();

  for (int topic = dice.roll(1, most.topics); topic >= 0; --topic) {
    const std::string name = "t" + std::to_string(topic);
    const int factor = dice.roll(1, widest);
    for (int left = dice.roll(1, most.width); left > 0; --left) {
      const bool odd_one = dice.roll(0, 7) == 0;
      add_partition(made.snapshot, name, dice.pick(old, odd_one ? dice.roll(1, widest) : factor));
    }
    if (topic > 0) goal.topics->push_back(name);
  }
  return made;
}

Plan valid_plan(const RandomCase& given) {
  const auto made = plan(given.snapshot, given.goal);
  REQUIRE(made.ok());
  for (std::size_t at = 0; at < made->proposed.size(); ++at) {
    const BrokerList& replicas = made->proposed[at].replicas;
    REQUIRE(is_spread(given.snapshot.metadata, given.goal.brokers, replicas));
    REQUIRE(std::ssize(replicas) ==
            given.goal.replication_factor.value_or(made->current[at].replicas.size()));
  }
  return *made;
}

/// The least `measure` over every way to give each line one of its `choices`.
template <class Measure>
auto least_over(std::vector<Assignment> lines, const std::vector<std::vector<BrokerList>>& choices,
                const Measure& measure) {
  std::optional<decltype(measure(lines))> least;
  std::vector<std::size_t> chosen(lines.size());
  for (std::size_t carry = 0; carry < lines.size();) {
    for (std::size_t at = 0; at < lines.size(); ++at) lines[at].replicas = choices[at][chosen[at]];
    const auto value = measure(lines);
    if (!least || value < *least) least = value;
    for (carry = 0; carry < lines.size() && ++chosen[carry] == choices[carry].size(); ++carry) {
      chosen[carry] = 0;
    }
  }
  return *least;
}

std::vector<BrokerList> valid_sets(const RandomCase& given, std::size_t factor) {
  const BrokerList& targets = given.goal.brokers;
  std::vector<BrokerList> sets;
  for (unsigned mask = 0; mask < 1U << targets.size(); ++mask) {
    BrokerList set;
    for (std::size_t at = 0; at < targets.size(); ++at) {
      if ((mask >> at & 1U) != 0) set.push_back(targets[at]);
    }
    if (set.size() == factor && is_spread(given.snapshot.metadata, targets, set))
      sets.push_back(set);
  }
  return sets;
}

/// The textbook network, with an arc for every partition and broker and weights for priorities.
class WholeNetwork {
 public:
  WholeNetwork(const RandomCase& given, const Plan& made)
      : layout_(given.snapshot.metadata, given.goal.brokers), lines_(made.proposed) {
    constexpr std::int64_t first = 1'000'000'000'000;
    constexpr std::int64_t second = 1'000'000;
    const bool none = given.goal.balance == Balance::none;
    const std::int64_t topic_weight = none ? second : first;
    const std::int64_t total_weight = none ? 1 : second;
    const std::int64_t copy_weight = none ? first : 1;
    const int units = static_cast<int>(lines_.size());
    const Graph::Node sink = node(0);
    std::map<std::pair<std::string, int>, Graph::Node> cells;
    for (int broker = 0; broker < layout_.broker_count(); ++broker) {
      std::int64_t fixed = 0;
      for (const PartitionState& state : given.snapshot.metadata.topic("t0")->partitions) {
        fixed += contains(state.replicas, layout_.id_of(broker)) ? 1 : 0;
      }
      const Graph::Node total = node(0);
      for (int n = 0; n < units; ++n) arc(total, sink, 0, 1, (fixed + n) * total_weight);
      for (const std::string& topic : *given.goal.topics) {
        const Graph::Node cell = cells[{topic, broker}] = node(0);
        const auto width = std::ssize(given.snapshot.metadata.topic(topic)->partitions);
        for (int n = 0; n < width; ++n) arc(cell, total, 0, 1, n * topic_weight);
      }
    }
    for (std::size_t at = 0; at < lines_.size(); ++at) {
      const int factor = static_cast<int>(lines_[at].replicas.size());
      const Graph::Node partition = node(factor);
      supply_[sink] -= factor;
      const std::vector<RackShare> shares = layout_.shares(factor);
      for (int rack = 0; rack < layout_.rack_count(); ++rack) {
        const Graph::Node slot = node(0);
        arc(partition, slot, shares[rack].least, shares[rack].most, 0);
        for (int broker = layout_.first_of(rack); broker < layout_.first_of(rack + 1); ++broker) {
          const bool copy = !contains(made.current[at].replicas, layout_.id_of(broker));
          seats_.push_back(
              arc(slot, cells[{lines_[at].topic, broker}], 0, 1, copy ? copy_weight : 0));
        }
      }
    }
  }

  std::vector<Assignment> solve() {
    lemon::NetworkSimplex<Graph, int, std::int64_t> solver(graph_);
    solver.lowerMap(lower_).upperMap(upper_).costMap(cost_).supplyMap(supply_);
    REQUIRE(solver.run() == solver.OPTIMAL);
    auto seat = seats_.begin();
    for (Assignment& line : lines_) {
      line.replicas.clear();
      for (int broker = 0; broker < layout_.broker_count(); ++broker) {
        if (solver.flow(*seat++) > 0) line.replicas.push_back(layout_.id_of(broker));
      }
    }
    return lines_;
  }

 private:
  using Graph = lemon::SmartDigraph;

  Graph::Node node(int supply) {
    const Graph::Node made = graph_.addNode();
    supply_[made] = supply;
    return made;
  }

  Graph::Arc arc(Graph::Node from, Graph::Node to, int lower, int upper, std::int64_t cost) {
    const Graph::Arc made = graph_.addArc(from, to);
    lower_[made] = lower;
    upper_[made] = upper;
    cost_[made] = cost;
    return made;
  }

  RackLayout layout_;
  std::vector<Assignment> lines_;
  Graph graph_;
  Graph::NodeMap<int> supply_{graph_};
  Graph::ArcMap<int> lower_{graph_};
  Graph::ArcMap<int> upper_{graph_};
  Graph::ArcMap<std::int64_t> cost_{graph_};
  std::vector<Graph::Arc> seats_;
};

auto ranked_score(const RandomCase& given, const std::vector<Assignment>& lines) {
  return score_of(given.snapshot.metadata, given.goal.brokers, lines).ranked(given.goal.balance);
}

TEST_CASE("no placement of a small cluster beats the plan") {
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    const RandomCase given = random_case(seed, {.brokers = 5, .topics = 2, .width = 3});
    const Plan made = valid_plan(given);
    std::vector<std::vector<BrokerList>> choices;
    std::size_t ways = 1;
    for (const Assignment& line : made.proposed) {
      ways *= choices.emplace_back(valid_sets(given, line.replicas.size())).size();
    }
    if (ways > 20'000) continue;
    const auto measure = [&](const auto& lines) { return ranked_score(given, lines); };
    REQUIRE(measure(made.proposed) == least_over(made.proposed, choices, measure));
  }
}

TEST_CASE("the plan scores what LEMON finds on the whole network") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const RandomCase given = random_case(seed, {.brokers = 14, .topics = 8, .width = 24});
    const Plan made = valid_plan(given);
    REQUIRE(ranked_score(given, made.proposed) ==
            ranked_score(given, WholeNetwork(given, made).solve()));
  }
}

TEST_CASE("leaders are as even as reordering allows, with the fewest lists reordered") {
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    RandomCase given = random_case(seed, {.brokers = 5, .topics = 2, .width = 3});
    given.goal.balance = Balance::replicas;
    const Plan made = valid_plan(given);
    std::vector<std::vector<BrokerList>> choices;
    for (const Assignment& line : made.proposed) {
      auto& orders = choices.emplace_back();
      for (const BrokerId first : line.replicas) orders.push_back(united({first}, line.replicas));
    }
    const auto measure = [&](const std::vector<Assignment>& lines) {
      std::array<std::int64_t, 3> value{
          score_of(given.snapshot.metadata, given.goal.brokers, lines).leader_squares};
      for (std::size_t at = 0; at < lines.size(); ++at) {
        const BrokerList& before = made.current[at].replicas;
        if (lines[at].replicas[0] == before[0] || !contains(lines[at].replicas, before[0]))
          continue;
        ++value[std::ranges::is_permutation(before, lines[at].replicas) ? 1 : 2];
      }
      return value;
    };
    REQUIRE(measure(made.proposed) == least_over(made.proposed, choices, measure));
  }
}

TEST_CASE("planning again after a plan changes nothing") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    RandomCase given = random_case(seed, {.brokers = 12, .topics = 6, .width = 20});
    for (const Assignment& line : valid_plan(given).proposed) {
      PartitionState& state = given.snapshot.metadata.topics[line.topic].partitions[line.partition];
      state.replicas = state.isr = line.replicas;
    }
    REQUIRE(valid_plan(given).changes().empty());
  }
}

}  // namespace
}  // namespace regent::plan_test
