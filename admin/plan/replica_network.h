#pragma once

#include "admin/plan/bit_rows.h"
#include "admin/plan/problem.h"

namespace regent {

/// Every valid placement of a problem, as a flow in which a unit is a replica:
///
///   partition -> slot (partition, rack) -> cell (topic, broker) -> broker -> hub
///
/// A slot takes its rack's share, and has an arc of capacity 1, a seat, to each broker of the rack.
/// There are partitions x brokers seats, too many for a general solver, so each is a few bits.
///
/// Objectives are met exactly, one after another. Each step ends with node labels that prove its
/// flow optimal (a dual solution), and fixes every arc whose reduced cost is not zero. The flows
/// that remain possible are then exactly that step's optima, and later steps choose among them.
class ReplicaNetwork {
 public:
  /// `start` must be valid. `problem` must outlive the network.
  ReplicaNetwork(const Problem& problem, const Placement& start);

  /// Keeps as many in-sync replicas as possible of the partitions that have `stale` ones.
  void keep_in_sync_copies();
  void minimise_copies();
  /// Minimises the sum of squares of each topic's replicas on each broker.
  void even_topics() { even_out(first_cell_, first_broker_); }
  /// Minimises the sum of squares of the brokers' totals. Only after even_topics().
  void even_brokers() { even_out(first_broker_, hub_); }
  /// Minimises the bytes copied: exactly up to a few thousand partitions, and beyond that within
  /// each batch of partitions. It fixes no arcs, so it must come last.
  void prefer_small_copies();

  Placement placement() const;

 private:
  class DepthSearch;
  class CopyBatch;

  /// The arc into a slot, or out of a cell or broker.
  struct Link {
    int least = 0;
    int flow = 0;
    int most = 0;
  };

  void seat_partition(int partition, const Holders& holders);
  int slot(int partition, int broker) const {
    return first_slot_ + partition * racks_ + problem_.layout.rack_of(broker);
  }
  int cell(int topic, int broker) const { return first_cell_ + topic * brokers_ + broker; }
  /// The node at the other end of `node`'s link.
  int linked_to(int node) const;
  /// Whether the flow on `node`'s link can change, at a reduced cost of zero. `other` is its far
  /// end.
  bool can_rise(int node, int other) const {
    return links_[node].flow < links_[node].most && label_[node] == label_[other];
  }
  bool can_fall(int node, int other) const {
    return links_[node].flow > links_[node].least && label_[node] == label_[other];
  }
  void push(int from, int to);

  /// Sends as much excess as possible to nodes that lack flow, along arcs of zero reduced cost.
  /// Leaves a depth on just the nodes that the remaining excess can reach, and says if any remains.
  bool route();
  void find_tight_seats();
  /// A node of lesser depth that can send to `node`, or -1. It goes on from where it last stopped.
  int find_supplier(int node);
  bool fetch_one_unit(int sink);

  void minimise_seats_not_free();
  bool split_loads(int first, std::vector<int>& loads, std::vector<int>& ceilings);
  void even_out(int first, int last);
  void fix_decided_arcs();

  const Problem& problem_;
  int brokers_;
  int racks_;
  int first_slot_;
  int first_cell_;
  int first_broker_;
  int hub_;

  // The seats, by partition and broker.
  BitRows taken_;
  BitRows open_;   ///< Not fixed.
  BitRows free_;   ///< The others cost 1.
  BitRows tight_;  ///< Open, with a reduced cost of zero.

  // By node.
  std::vector<Link> links_;
  std::vector<int> excess_;
  std::vector<int> label_;
  std::vector<int> depth_;  ///< -1 if the excess cannot reach it.
  std::vector<int> next_arc_;

  std::vector<int> path_;
};

}  // namespace regent
