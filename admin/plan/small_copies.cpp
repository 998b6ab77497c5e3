// The last aim of ReplicaNetwork. Its costs are sizes, too varied for the network's own method. But
// the earlier aims have fixed most arcs, so what is left of a batch of partitions suits LEMON.

#include <lemon/network_simplex.h>
#include <lemon/smart_graph.h>

#include "admin/plan/replica_network.h"

namespace regent {

/// The changes that some partitions could make to the flow, as a circulation.
class ReplicaNetwork::CopyBatch {
 public:
  /// `numbers` maps the network's nodes to the batch's. It is all -1 before and after.
  CopyBatch(ReplicaNetwork& network, std::vector<int>& numbers)
      : net_(network), numbers_(numbers), capacity_(graph_), cost_(graph_) {}

  int arcs() const { return graph_.arcNum(); }

  void add(int partition, std::int64_t bytes) {
    const PartitionToPlace& given = net_.problem_.partitions[partition];
    net_.open_.for_each_in(partition, [&](int broker) {
      const int slot = net_.slot(partition, broker);
      const int cell = net_.cell(given.topic, broker);
      // Other things being equal, a follower moves and the preferred leader stays.
      const std::int64_t cost =
          holds(given.present, broker) ? (broker == given.present.front() ? 0 : 1) : 2 * bytes + 1;
      if (net_.taken_.test(partition, broker)) {
        add_arc(cell, slot, 1, -cost);
      } else {
        add_arc(slot, cell, 1, cost);
      }
    });
  }

  void solve() {
    // The links bring in further nodes as they go.
    for (std::size_t at = 0; at < nodes_.size(); ++at) {  // NOLINT(modernize-loop-convert)
      const int node = nodes_[at];
      if (node < net_.first_slot_ || node == net_.hub_) continue;
      const Link& link = net_.links_[node];
      const int tail = std::min(node, net_.linked_to(node));
      const int head = std::max(node, net_.linked_to(node));
      if (link.flow < link.most) add_arc(tail, head, link.most - link.flow, 0);
      if (link.flow > link.least) add_arc(head, tail, link.flow - link.least, 0);
    }
    for (const int node : nodes_) numbers_[node] = -1;
    if (nodes_.empty()) return;
    using Solver = lemon::NetworkSimplex<Graph, int, std::int64_t>;
    Solver solver(graph_);
    solver.upperMap(capacity_).costMap(cost_);
    REGENT_CHECK(solver.run() == Solver::OPTIMAL);
    for (int id = 0; id < arcs(); ++id) {
      const Graph::Arc arc = Graph::arcFromId(id);
      for (int left = solver.flow(arc); left > 0; --left) {
        net_.push(nodes_[Graph::id(graph_.source(arc))], nodes_[Graph::id(graph_.target(arc))]);
      }
    }
  }

 private:
  using Graph = lemon::SmartDigraph;

  Graph::Node node_for(int node) {
    if (numbers_[node] < 0) {
      numbers_[node] = Graph::id(graph_.addNode());
      nodes_.push_back(node);
    }
    return Graph::nodeFromId(numbers_[node]);
  }

  void add_arc(int from, int to, int capacity, std::int64_t cost) {
    const Graph::Node tail = node_for(from);
    const Graph::Arc arc = graph_.addArc(tail, node_for(to));
    capacity_[arc] = capacity;
    cost_[arc] = cost;
  }

  ReplicaNetwork& net_;
  std::vector<int>& numbers_;
  std::vector<int> nodes_;
  Graph graph_;
  Graph::ArcMap<int> capacity_;
  Graph::ArcMap<std::int64_t> cost_;
};

void ReplicaNetwork::prefer_small_copies() {
  // The simplex method takes more than linear time, so the larger the cluster, the smaller a batch.
  constexpr int most_arcs_times_partitions = 500'000'000;
  constexpr int fewest_arcs = 5000;
  constexpr std::int64_t highest_cost = std::int64_t{1} << 44;  // No sum of costs overflows.
  std::int64_t largest = 0;
  for (const PartitionToPlace& given : problem_.partitions)
    largest = std::max(largest, given.bytes);
  if (largest == 0) return;

  const int most_arcs = std::max(fewest_arcs, most_arcs_times_partitions / first_slot_);
  std::vector<int> numbers(hub_ + 1, -1);
  for (int partition = 0; partition < first_slot_;) {
    CopyBatch batch(*this, numbers);
    for (; partition < first_slot_ && batch.arcs() < most_arcs; ++partition) {
      const PartitionToPlace& given = problem_.partitions[partition];
      batch.add(partition, std::min(given.is_sized ? given.bytes : largest, highest_cost));
    }
    batch.solve();
  }
}

}  // namespace regent
