#include "admin/plan/replica_network.h"

#include <limits>

namespace regent {
namespace {

constexpr int unbounded_flow = std::numeric_limits<int>::max();
constexpr BitRows::Word every_seat = ~BitRows::Word{0};

}  // namespace

ReplicaNetwork::ReplicaNetwork(const Problem& problem, const Placement& start)
    : problem_(problem),
      brokers_(problem.layout.broker_count()),
      racks_(problem.layout.rack_count()),
      first_slot_(static_cast<int>(problem.partitions.size())),
      first_cell_(first_slot_ + first_slot_ * racks_),
      first_broker_(first_cell_ + static_cast<int>(problem.fixed_in_topic.size())),
      hub_(first_broker_ + brokers_),
      taken_(first_slot_, brokers_),
      open_(taken_),
      free_(taken_),
      tight_(taken_),
      links_(hub_, Link{-unbounded_flow, 0, unbounded_flow}),
      excess_(hub_ + 1),
      label_(hub_ + 1),
      depth_(hub_ + 1, -1),
      next_arc_(hub_ + 1) {
  for (int node = first_cell_; node < first_broker_; ++node) {
    links_[node].flow = problem.fixed_in_topic[node - first_cell_];
  }
  for (int broker = 0; broker < brokers_; ++broker) {
    links_[first_broker_ + broker].flow = problem.fixed[broker].replicas;
  }
  for (int partition = 0; partition < first_slot_; ++partition) {
    seat_partition(partition, start[partition]);
  }
}

void ReplicaNetwork::seat_partition(int partition, const Holders& holders) {
  const PartitionToPlace& given = problem_.partitions[partition];
  int node = slot(partition, 0);
  for (const RackShare& share : problem_.shares.at(given.factor)) {
    links_[node++] = {share.least, 0, share.most};
  }
  for (int broker = 0; broker < brokers_; ++broker) open_.set(partition, broker);
  for (const int broker : given.barred) open_.clear(partition, broker);
  for (const int broker : holders) {
    taken_.set(partition, broker);
    ++links_[slot(partition, broker)].flow;
    ++links_[cell(given.topic, broker)].flow;
    ++links_[first_broker_ + broker].flow;
  }
}

int ReplicaNetwork::linked_to(int node) const {
  if (node < first_cell_) return (node - first_slot_) / racks_;
  return node < first_broker_ ? first_broker_ + (node - first_cell_) % brokers_ : hub_;
}

void ReplicaNetwork::push(int from, int to) {
  --excess_[from];
  ++excess_[to];
  const int tail = std::min(from, to);
  const int head = std::max(from, to);
  if (tail >= first_slot_ && tail < first_cell_) {
    taken_.flip(linked_to(tail), (head - first_cell_) % brokers_);
  } else {
    links_[tail < first_slot_ ? head : tail].flow += from == tail ? 1 : -1;
  }
}

void ReplicaNetwork::keep_in_sync_copies() {
  for (int partition = 0; partition < first_slot_; ++partition) {
    const PartitionToPlace& given = problem_.partitions[partition];
    free_.fill(partition, given.stale.empty() ? every_seat : 0);
    for (const int broker : given.present) {
      if (!holds(given.stale, broker)) free_.set(partition, broker);
    }
  }
  minimise_seats_not_free();
}

void ReplicaNetwork::minimise_copies() {
  for (int partition = 0; partition < first_slot_; ++partition) {
    free_.fill(partition, 0);
    for (const int broker : problem_.partitions[partition].present) free_.set(partition, broker);
  }
  minimise_seats_not_free();
}

// The primal-dual method: give up every seat that costs, then seat those replicas again along the
// cheapest paths. Costs are 0 or 1, so few rounds are needed.
void ReplicaNetwork::minimise_seats_not_free() {
  std::ranges::fill(label_, 0);
  for (int row = 0; row < first_slot_; ++row) {
    taken_.for_each(
        [&](int at) { return taken_.word(row, at) & open_.word(row, at) & ~free_.word(row, at); },
        [&](int broker) { push(cell(problem_.partitions[row].topic, broker), slot(row, broker)); });
  }
  while (route()) {
    for (int node = 0; node <= hub_; ++node) label_[node] -= depth_[node] >= 0 ? 1 : 0;
  }
  fix_decided_arcs();
}

// The nodes of one label are a group, whose optimal loads lie from that label to ceilings[label].
// Those above the group's mean shed what they can to those below; whatever the rest of the excess
// can still reach belongs in the upper part, and all else in the lower. Where none is below the
// mean there is nothing to search. Gives false once every group's range is down to two values.
bool ReplicaNetwork::split_loads(int first, std::vector<int>& loads, std::vector<int>& ceilings) {
  struct Group {
    std::int64_t sum = 0;
    std::int64_t members = 0;
    int lightest = unbounded_flow;
    int middle = -1;  ///< -1 if it is not to be split.
    bool needs_search() const { return lightest < middle; }
  };
  const int last = first + static_cast<int>(loads.size());
  std::vector<Group> groups(ceilings.size());
  for (int node = first; node < last; ++node) {
    Group& group = groups[label_[node]];
    group.sum += loads[node - first];
    ++group.members;
    group.lightest = std::min(group.lightest, loads[node - first]);
  }
  // Going down, so that no new group is taken for an old one.
  for (int label = static_cast<int>(groups.size()) - 1; label >= 0; --label) {
    Group& group = groups[label];
    if (group.members == 0 || ceilings[label] - label < 2) continue;
    group.middle =
        std::clamp(static_cast<int>(group.sum / group.members), label + 1, ceilings[label] - 1);
    ceilings[group.middle] = std::exchange(ceilings[label], group.middle);
  }
  if (std::ranges::all_of(groups, [](const Group& it) { return it.middle < 0; })) return false;

  for (int node = first; node < last; ++node) {
    const Group& group = groups[label_[node]];
    if (group.needs_search()) excess_[node] = loads[node - first] - group.middle;
  }
  if (std::ranges::any_of(groups, &Group::needs_search)) route();
  for (int node = first; node < last; ++node) {
    const Group& group = groups[label_[node]];
    if (group.needs_search()) loads[node - first] = std::exchange(excess_[node], 0) + group.middle;
  }
  for (int node = 0; node <= hub_; ++node) {
    const Group& group = groups[label_[node]];
    if (group.needs_search() ? depth_[node] >= 0 : group.middle >= 0) label_[node] = group.middle;
  }
  return true;
}

// Evens the flow through the nodes `first` to `last` - 1.
void ReplicaNetwork::even_out(int first, int last) {
  for (int partition = 0; partition < first_slot_; ++partition) free_.fill(partition, every_seat);
  std::ranges::fill(label_, 0);
  std::vector<int> loads;
  int heaviest = 0;
  for (int node = first; node < last; ++node) {
    Link& link = links_[node];
    link.least = link.most = link.flow;
    loads.push_back(link.flow);
    heaviest = std::max(heaviest, link.flow);
  }
  std::vector<int> ceilings(heaviest + 1, heaviest);
  while (split_loads(first, loads, ceilings)) continue;
  fix_decided_arcs();
  for (int node = first; node < last; ++node) {
    const int load = loads[node - first];
    if (node < first_broker_) links_[linked_to(node)].flow += load - links_[node].flow;
    links_[node] = {label_[node], load, label_[node] + 1};
  }
}

void ReplicaNetwork::fix_decided_arcs() {
  find_tight_seats();
  open_ = tight_;
  for (int node = first_slot_; node < hub_; ++node) {
    Link& link = links_[node];
    if (label_[node] != label_[linked_to(node)]) link.least = link.most = link.flow;
  }
}

Placement ReplicaNetwork::placement() const {
  Placement placement(first_slot_);
  for (int partition = 0; partition < first_slot_; ++partition) {
    taken_.for_each_in(partition, [&](int broker) { placement[partition].push_back(broker); });
  }
  return placement;
}

}  // namespace regent
