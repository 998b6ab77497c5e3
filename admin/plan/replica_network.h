#pragma once

#include "admin/plan/problem.h"

namespace regent {

/// Every valid placement of a problem, as a flow in which a unit is a replica:
///
///   partition -> slot (partition, rack) -> cell (topic, broker) -> broker -> hub
///
/// A slot takes its rack's share, and has an arc of capacity 1, a seat, to each broker of the rack.
/// There are partitions x brokers seats, too many for a general solver, so each is just one byte.
///
/// Objectives are met exactly, one after another. Each step ends with node labels that prove its
/// flow optimal (a dual solution), and fixes every arc whose reduced cost is not zero. The flows
/// that remain possible are then exactly that step's optima, and later steps choose among them.
class ReplicaNetwork {
 public:
  /// `start` must be valid. `problem` must outlive the network.
  ReplicaNetwork(const Problem& problem, const Placement& start);

  /// Keeps as many in-sync replicas as possible of the partitions that have `stale` ones.
  void keep_in_sync_copies() { minimise_seats_without(sound); }
  void minimise_copies() { minimise_seats_without(present); }
  /// Minimises the sum of squares of each topic's replicas on each broker.
  void even_topics() { even_out(first_cell_, first_broker_); }
  /// Minimises the sum of squares of the brokers' totals. Only after even_topics().
  void even_brokers() { even_out(first_broker_, hub_); }

  Placement placement() const;

 private:
  enum SeatFlag : std::uint8_t { taken = 1, fixed = 2, present = 4, sound = 8, any = 16 };

  enum class Side { out, in };

  /// The arc into a slot, or out of a cell or broker.
  struct Link {
    int least = 0;
    int flow = 0;
    int most = 0;
  };

  void seat_partition(int partition, const Holders& holders);
  int slot(int partition, int broker) const;
  int cell(int topic, int broker) const { return first_cell_ + topic * brokers_ + broker; }
  std::size_t seat(int partition, int broker) const;
  int cost_of(std::uint8_t flags) const { return (flags & free_flag_) != 0 ? 0 : 1; }
  /// The node at the other end of `node`'s link.
  int linked_to(int node) const;

  /// Offers `accept` the far end of each residual arc on one side of `node` whose reduced cost is
  /// zero, from arc number `position` on. Stops at the first accepted, leaving `position` there,
  /// and gives it; otherwise -1.
  int find_arc(int node, Side side, int& position, const auto& accept) const;
  void push(int from, int to);

  /// Sends as much excess as possible to nodes that lack flow, along arcs of zero reduced cost.
  /// Leaves in `reached_` the nodes that the remaining excess can reach.
  void route();
  /// Searches breadth first, and stops early once it has found `sinks` nodes that lack flow.
  void measure_depths(const std::vector<int>& sources, std::int64_t sinks);
  bool fetch_one_unit(int sink);

  void minimise_seats_without(SeatFlag flag);
  void bisect_loads(int first, std::vector<int>& loads, int step);
  void even_out(int first, int last);
  void fix_decided_arcs();

  const Problem& problem_;
  int brokers_;
  int racks_;
  int first_slot_;
  int first_cell_;
  int first_broker_;
  int hub_;
  SeatFlag free_flag_ = any;  ///< A seat without it costs 1.
  std::vector<std::uint8_t> seats_;

  // By node.
  std::vector<Link> links_;
  std::vector<int> excess_;
  std::vector<int> label_;
  std::vector<int> depth_;  ///< -1 unless in reached_.
  std::vector<int> next_arc_;

  std::vector<int> reached_;
  std::vector<int> path_;
};

}  // namespace regent
