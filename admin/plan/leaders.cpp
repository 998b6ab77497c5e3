#include "admin/plan/leaders.h"

#include <deque>
#include <numeric>

namespace regent {
namespace {

/// A min-cost flow in which a unit is a leadership, by successive shortest paths. Only the brokers
/// are nodes. An arc stands for all the lists that one broker could hand to another at one cost, so
/// a search takes no longer for a million partitions than for a few thousand.
class LeaderFlow {
 public:
  LeaderFlow(const Problem& problem, const std::vector<Reordering>& reorderings,
             const std::vector<Holders>& lists, std::vector<int> leads)
      : drained_(problem.drained),
        reorderings_(reorderings),
        lists_(lists),
        brokers_(static_cast<int>(leads.size())),
        leads_(std::move(leads)),
        mean_(std::reduce(leads_.begin(), leads_.end()) / brokers_),
        arcs_(brokers_) {
    for (int list = 0; list < std::ssize(lists); ++list) {
      leaders_.push_back(lists[list].front());
      if (reorderings[list] != Reordering::forbidden) file(list, 1);
    }
  }

  /// Each list's leader, once no chain of handovers lowers the unevenness or else the cost.
  std::vector<int> solve() && {
    Holders fewest_first(brokers_);
    std::iota(fewest_first.begin(), fewest_first.end(), 0);
    for (bool improved = true; improved;) {
      improved = false;
      find_paths();
      std::ranges::sort(fewest_first, {}, [&](int each) { return std::pair(leads_[each], each); });
      for (const int broker : fewest_first) improved |= hand_over_to(broker);
    }
    return std::move(leaders_);
  }

 private:
  struct Arc {
    int to = 0;
    int cost = 0;
    int capacity = 0;
    std::vector<int> lists;  ///< Includes lists that have since got another leader.
  };

  /// The last arc of the best path to a broker.
  struct Path {
    std::int64_t length = 0;
    int from = -1;
    int cost = 0;
  };

  // A chain of reorderings passes each broker at most once, so each cost outweighs any chain of
  // the lesser ones.
  int cost_of(int list, int leader) const {
    if (leader == lists_[list].front() || reorderings_[list] == Reordering::free) return 0;
    return reorderings_[list] == Reordering::minor ? 1 : brokers_ + 1;
  }
  std::int64_t unevenness_cost() const { return std::int64_t{brokers_ + 1} * (brokers_ + 1); }

  Arc& arc(int from, int to, int cost) {
    std::vector<Arc>& arcs = arcs_[from];
    const auto found = std::ranges::lower_bound(
        arcs, std::pair(to, cost), {}, [](const Arc& it) { return std::pair(it.to, it.cost); });
    if (found != arcs.end() && found->to == to && found->cost == cost) return *found;
    return *arcs.insert(found, {to, cost});
  }

  /// Adds a list to the arcs out of its leader, or with a `sign` of -1 takes it from them.
  void file(int list, int sign) {
    const int leader = leaders_[list];
    for (const int to : lists_[list]) {
      if (to == leader || (to != lists_[list].front() && holds(drained_, to))) continue;
      Arc& out = arc(leader, to, cost_of(list, to) - cost_of(list, leader));
      out.capacity += sign;
      if (sign > 0) out.lists.push_back(list);
    }
  }

  /// Bellman-Ford from all brokers at once. Each starts with what losing a leadership would save.
  void find_paths() {
    paths_.clear();
    for (const int count : leads_) paths_.push_back({-count * unevenness_cost()});
    std::deque<int> queue(brokers_);
    std::iota(queue.begin(), queue.end(), 0);
    std::ranges::sort(queue, {}, [&](int each) { return std::pair(-leads_[each], each); });
    std::vector<bool> queued(brokers_, true);
    for (; !queue.empty(); queue.pop_front()) {
      const int from = queue.front();
      queued[from] = false;
      for (const Arc& out : arcs_[from]) {
        if (out.capacity == 0 || paths_[from].length + out.cost >= paths_[out.to].length) continue;
        paths_[out.to] = {paths_[from].length + out.cost, from, out.cost};
        if (!queued[out.to]) queue.push_back(out.to);
        queued[out.to] = true;
      }
    }
  }

  /// Sends leaderships along the path to `last`, if that gains anything.
  bool hand_over_to(int last) {
    int first = last;
    std::int64_t cost = 0;
    for (; paths_[first].from >= 0; first = paths_[first].from) cost += paths_[first].cost;
    const int gap = leads_[first] - leads_[last];
    if (gap < 1 || (gap == 1 && cost >= 0)) return false;
    int amount = gap / 2;
    // What takes either end past the mean would mostly have to come back.
    if (leads_[first] > mean_ && leads_[last] < mean_) {
      amount = std::min(leads_[first] - mean_, mean_ - leads_[last]);
    }
    amount = std::max(amount, 1);
    for (int to = last; to != first; to = paths_[to].from) {
      amount = std::min(amount, arc(paths_[to].from, to, paths_[to].cost).capacity);
    }
    for (int to = last; to != first; to = paths_[to].from) {
      for (int left = amount; left > 0; --left) hand_over(paths_[to].from, to, paths_[to].cost);
    }
    leads_[first] -= amount;
    leads_[last] += amount;
    return amount > 0;
  }

  void hand_over(int from, int to, int cost) {
    std::vector<int>& offered = arc(from, to, cost).lists;
    while (leaders_[offered.back()] != from) offered.pop_back();
    const int list = offered.back();
    file(list, -1);
    leaders_[list] = to;
    file(list, 1);
  }

  const Holders& drained_;
  const std::vector<Reordering>& reorderings_;
  const std::vector<Holders>& lists_;
  int brokers_;
  std::vector<int> leads_;
  int mean_;
  std::vector<int> leaders_;
  std::vector<std::vector<Arc>> arcs_;  ///< Out of each broker, by head and cost.
  std::vector<Path> paths_;
};

}  // namespace

void even_leaders(const Problem& problem, const std::vector<Reordering>& reorderings,
                  std::vector<Holders>& lists) {
  std::vector<int> leads;
  leads.reserve(problem.fixed.size());
  for (const FixedLoad& load : problem.fixed) leads.push_back(load.leaders);
  for (const Holders& list : lists) ++leads[list[0]];
  if (std::ranges::max(leads) - std::ranges::min(leads) < 2) return;

  const std::vector<int> leaders =
      LeaderFlow(problem, reorderings, lists, std::move(leads)).solve();
  for (std::size_t at = 0; at < lists.size(); ++at) {
    const auto leader = std::ranges::find(lists[at], leaders[at]);
    std::rotate(lists[at].begin(), leader, leader + 1);
  }
}

}  // namespace regent
