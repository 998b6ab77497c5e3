#include "admin/plan/leaders.h"

#include <lemon/network_simplex.h>
#include <lemon/smart_graph.h>

namespace regent {
namespace {

/// A min-cost flow in which a unit is a leadership. It starts at the broker that has it now, and
/// may be handed on to a follower before it reaches the sink, at a cost that rises with the square
/// of each broker's count.
class LeaderFlow {
 public:
  explicit LeaderFlow(const std::vector<int>& leads)
      : brokers_(std::ssize(leads)), capacity_(graph_), cost_(graph_), supply_(graph_) {
    // Counts never leave the range that they start in, so only that range needs arcs.
    const auto [fewest, most] = std::ranges::minmax(leads);
    for (const int count : leads) supply_[graph_.addNode()] = count - fewest;
    const Graph::Node sink = graph_.addNode();
    supply_[sink] = 0;
    for (int broker = 0; broker < brokers_; ++broker) {
      supply_[sink] -= supply_[Graph::nodeFromId(broker)];
      for (int count = 0; count < most - fewest; ++count) {
        add_arc(Graph::nodeFromId(broker), sink, 1, count * unevenness_cost());
      }
    }
  }

  /// Offers `lists`, which have the same leader and the same followers, for reordering.
  void add_group(std::vector<Holders*> lists, Reordering reordering, const Holders& drained) {
    const Holders& list = *lists.front();
    const int size = static_cast<int>(lists.size());
    const Graph::Node group = graph_.addNode();
    supply_[group] = 0;
    add_arc(Graph::nodeFromId(list[0]), group, size, cost_of(reordering));
    groups_.push_back({std::move(lists), graph_.arcNum()});
    for (std::size_t at = 1; at < list.size(); ++at) {
      add_arc(group, Graph::nodeFromId(list[at]), holds(drained, list[at]) ? 0 : size, 0);
    }
  }

  void reorder() {
    using Solver = lemon::NetworkSimplex<Graph, int, std::int64_t>;
    Solver solver(graph_);
    solver.upperMap(capacity_).costMap(cost_).supplyMap(supply_);
    REGENT_CHECK(solver.run() == Solver::OPTIMAL);
    for (Group& group : groups_) {
      const int followers = static_cast<int>(group.lists.front()->size()) - 1;
      for (int follower = 0; follower < followers; ++follower) {
        const Graph::Arc arc = Graph::arcFromId(group.first_arc + follower);
        for (int handed = solver.flow(arc); handed > 0; --handed) {
          Holders& list = *group.lists.back();
          group.lists.pop_back();
          const auto leader = std::ranges::find(list, Graph::id(graph_.target(arc)));
          std::rotate(list.begin(), leader, leader + 1);
        }
      }
    }
  }

 private:
  using Graph = lemon::SmartDigraph;

  struct Group {
    std::vector<Holders*> lists;
    int first_arc = 0;
  };

  // A chain of reorderings passes each broker at most once, so each cost outweighs any chain of
  // the lesser ones.
  std::int64_t cost_of(Reordering reordering) const {
    if (reordering == Reordering::free) return 0;
    return reordering == Reordering::minor ? 1 : brokers_ + 1;
  }
  std::int64_t unevenness_cost() const { return (brokers_ + 1) * (brokers_ + 1); }

  void add_arc(Graph::Node from, Graph::Node to, int capacity, std::int64_t cost) {
    const Graph::Arc arc = graph_.addArc(from, to);
    capacity_[arc] = capacity;
    cost_[arc] = cost;
  }

  std::int64_t brokers_;
  Graph graph_;
  Graph::ArcMap<int> capacity_;
  Graph::ArcMap<std::int64_t> cost_;
  Graph::NodeMap<int> supply_;
  std::vector<Group> groups_;
};

}  // namespace

void even_leaders(const Problem& problem, const std::vector<Reordering>& reorderings,
                  std::vector<Holders>& lists) {
  std::vector<int> leads;
  leads.reserve(problem.fixed.size());
  for (const FixedLoad& load : problem.fixed) leads.push_back(load.leaders);
  for (const Holders& list : lists) ++leads[list[0]];
  if (std::ranges::max(leads) - std::ranges::min(leads) < 2) return;

  std::map<std::pair<Reordering, Holders>, std::vector<Holders*>> groups;
  for (std::size_t at = 0; at < lists.size(); ++at) {
    if (reorderings[at] == Reordering::forbidden || lists[at].size() < 2) continue;
    Holders key = lists[at];
    std::sort(key.begin() + 1, key.end());
    groups[{reorderings[at], std::move(key)}].push_back(&lists[at]);
  }
  LeaderFlow flow(leads);
  for (auto& [key, members] : groups)
    flow.add_group(std::move(members), key.first, problem.drained);
  flow.reorder();
}

}  // namespace regent
