#include "admin/plan/replica_network.h"

#include <bit>
#include <limits>

#include "cluster/base/scramble.h"

namespace regent {
namespace {

constexpr int unbounded_flow = std::numeric_limits<int>::max();

/// Tries `test(0)` to `test(count - 1)` from `position` on, until one returns a node. Each node
/// starts at a different offset, or ties would put the same brokers into the same lists.
int scan_round(int node, int count, int& position, const auto& test) {
  const int offset = static_cast<int>(std::uint64_t{scramble(node)} * count >> 32);
  for (int at = position; at < count; ++at) {
    const int head = test(at + offset < count ? at + offset : at + offset - count);
    if (head >= 0) {
      position = at;
      return head;
    }
  }
  position = count;
  return -1;
}

}  // namespace

ReplicaNetwork::ReplicaNetwork(const Problem& problem, const Placement& start)
    : problem_(problem),
      brokers_(problem.layout.broker_count()),
      racks_(problem.layout.rack_count()),
      first_slot_(static_cast<int>(problem.partitions.size())),
      first_cell_(first_slot_ + first_slot_ * racks_),
      first_broker_(first_cell_ + static_cast<int>(problem.fixed_in_topic.size())),
      hub_(first_broker_ + brokers_),
      seats_(problem.partitions.size() * brokers_, any | sound),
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
  if (!given.stale.empty()) std::fill_n(&seats_[seat(partition, 0)], brokers_, any);
  for (const int broker : given.barred) seats_[seat(partition, broker)] |= fixed;
  for (const int broker : given.present) {
    seats_[seat(partition, broker)] |= present;
    if (!holds(given.stale, broker)) seats_[seat(partition, broker)] |= sound;
  }
  for (const int broker : holders) {
    seats_[seat(partition, broker)] |= taken;
    ++links_[slot(partition, broker)].flow;
    ++links_[cell(given.topic, broker)].flow;
    ++links_[first_broker_ + broker].flow;
  }
}

int ReplicaNetwork::slot(int partition, int broker) const {
  return first_slot_ + partition * racks_ + problem_.layout.rack_of(broker);
}

std::size_t ReplicaNetwork::seat(int partition, int broker) const {
  return static_cast<std::size_t>(partition) * brokers_ + broker;
}

int ReplicaNetwork::linked_to(int node) const {
  if (node < first_cell_) return (node - first_slot_) / racks_;
  return node < first_broker_ ? first_broker_ + (node - first_cell_) % brokers_ : hub_;
}

int ReplicaNetwork::find_arc(int node, Side side, int& position, const auto& accept) const {
  const int label = label_[node];
  const auto offer = [&](int other, bool has_room, int cost = 0) {
    return has_room && label + cost == label_[other] && accept(other) ? other : -1;
  };
  // The names below assume arcs out of `node`. For arcs into it, each change is reversed.
  const bool out = side == Side::out;
  const auto can_change = [&](const Link& link, bool up) {
    return up ? link.flow < link.most : link.flow > link.least;
  };
  const auto can_rise = [&](int owner) { return can_change(links_[owner], out); };
  const auto can_fall = [&](int owner) { return can_change(links_[owner], !out); };
  const int to_take = out ? 0 : taken;
  const int to_leave = out ? taken : 0;

  if (node < first_slot_) {
    const int first = slot(node, 0);
    return scan_round(node, racks_, position,
                      [&](int rack) { return offer(first + rack, can_rise(first + rack)); });
  }
  if (node < first_cell_) {
    const int partition = linked_to(node);
    const int rack = (node - first_slot_) % racks_;
    const int size = problem_.layout.size_of(rack);
    const int first = cell(problem_.partitions[partition].topic, problem_.layout.first_of(rack));
    const std::uint8_t* row = &seats_[seat(partition, problem_.layout.first_of(rack))];
    return scan_round(node, size + 1, position, [&](int at) {
      if (at == size) return offer(partition, can_fall(node));
      return offer(first + at, (row[at] & (taken | fixed)) == to_take, cost_of(row[at]));
    });
  }
  if (node < first_broker_) {
    const int topic = (node - first_cell_) / brokers_;
    const int broker = (node - first_cell_) % brokers_;
    const int size = problem_.topic_starts[topic + 1] - problem_.topic_starts[topic];
    const int first = slot(problem_.topic_starts[topic], broker);
    const std::uint8_t* column = &seats_[seat(problem_.topic_starts[topic], broker)];
    return scan_round(node, size + 1, position, [&](int at) {
      if (at == size) return offer(first_broker_ + broker, can_rise(node));
      const std::uint8_t flags = column[seat(at, 0)];
      return offer(first + at * racks_, (flags & (taken | fixed)) == to_leave, -cost_of(flags));
    });
  }
  if (node < hub_) {
    const int topics = static_cast<int>(problem_.topic_starts.size()) - 1;
    return scan_round(node, topics + 1, position, [&](int topic) {
      if (topic == topics) return offer(hub_, can_rise(node));
      const int head = cell(topic, node - first_broker_);
      return offer(head, can_fall(head));
    });
  }
  return scan_round(node, brokers_, position, [&](int broker) {
    return offer(first_broker_ + broker, can_fall(first_broker_ + broker));
  });
}

void ReplicaNetwork::push(int from, int to) {
  --excess_[from];
  ++excess_[to];
  const int tail = std::min(from, to);
  const int head = std::max(from, to);
  if (tail >= first_slot_ && tail < first_cell_) {
    seats_[seat(linked_to(tail), (head - first_cell_) % brokers_)] ^= taken;
  } else {
    links_[tail < first_slot_ ? head : tail].flow += from == tail ? 1 : -1;
  }
}

// Dinic's algorithm, except that a round serves every node that lacks flow, not just the nearest,
// and that paths are sought from those nodes backwards, which meets far fewer dead ends.
void ReplicaNetwork::route() {
  std::vector<int> sources;
  std::vector<int> sinks;
  for (int node = 0; node <= hub_; ++node) {
    if (excess_[node] != 0) (excess_[node] > 0 ? sources : sinks).push_back(node);
  }
  const auto settled = [&](int node) { return excess_[node] == 0; };
  while (true) {
    measure_depths(sources, std::ssize(sinks));
    // A sink that the excess cannot reach now will never become reachable.
    std::erase_if(sinks, [&](int sink) { return depth_[sink] < 0; });
    if (sinks.empty()) return;
    for (const int sink : sinks) {
      while (excess_[sink] < 0 && fetch_one_unit(sink)) continue;
    }
    std::erase_if(sources, settled);
    std::erase_if(sinks, settled);
  }
}

// Each depth is visited in node order, topic by topic, for cache locality.
void ReplicaNetwork::measure_depths(const std::vector<int>& sources, std::int64_t sinks) {
  constexpr int word_bits = 64;
  for (const int node : reached_) depth_[node] = -1;
  reached_ = sources;
  for (const int source : sources) depth_[source] = 0;
  std::vector<std::uint64_t> found(hub_ / word_bits + 1);
  for (std::size_t at = 0; at < reached_.size();) {
    for (const std::size_t end = reached_.size(); at < end; ++at) {
      int position = 0;
      find_arc(reached_[at], Side::out, position, [&](int head) {
        if (depth_[head] < 0) found[head / word_bits] |= std::uint64_t{1} << head % word_bits;
        return false;
      });
    }
    const int depth = depth_[reached_.back()] + 1;
    bool all_sinks_found = false;
    for (int word = 0; word < std::ssize(found); ++word) {
      for (std::uint64_t& bits = found[word]; bits != 0; bits &= bits - 1) {
        const int node = reached_.emplace_back(word * word_bits + std::countr_zero(bits));
        depth_[node] = depth;
        next_arc_[node] = 0;
        if (excess_[node] < 0) all_sinks_found = --sinks == 0;
      }
    }
    if (all_sinks_found) return;
  }
}

bool ReplicaNetwork::fetch_one_unit(int sink) {
  path_.assign(1, sink);
  while (excess_[path_.back()] <= 0) {
    const int node = path_.back();
    const int nearer = depth_[node] - 1;
    const auto is_nearer = [&](int candidate) { return depth_[candidate] == nearer; };
    const int tail = nearer < 0 ? -1 : find_arc(node, Side::in, next_arc_[node], is_nearer);
    if (tail >= 0) {
      path_.push_back(tail);
      continue;
    }
    depth_[node] = -1;  // A dead end for the rest of this round.
    path_.pop_back();
    if (path_.empty()) return false;
  }
  for (std::size_t at = path_.size() - 1; at > 0; --at) push(path_[at], path_[at - 1]);
  return true;
}

// The primal-dual method: give up every seat that costs, then seat those replicas again along the
// cheapest paths. Costs are 0 or 1, so few rounds are needed.
void ReplicaNetwork::minimise_seats_without(SeatFlag flag) {
  free_flag_ = flag;
  std::ranges::fill(label_, 0);
  for (int partition = 0; partition < first_slot_; ++partition) {
    for (int broker = 0; broker < brokers_; ++broker) {
      if ((seats_[seat(partition, broker)] & (taken | fixed | flag)) != taken) continue;
      push(cell(problem_.partitions[partition].topic, broker), slot(partition, broker));
    }
  }
  for (route(); !reached_.empty(); route()) {
    for (const int node : reached_) --label_[node];
  }
  fix_decided_arcs();
}

// Each load's optimum lies between its node's label and that label + 2 * step. Those above the
// middle shed what they can to those below; whatever the rest of the excess can still reach belongs
// in the upper half, and all else in the lower. Where none is below the middle there is nothing to
// search.
void ReplicaNetwork::bisect_loads(int first, std::vector<int>& loads, int step) {
  const int last = first + static_cast<int>(loads.size());
  const auto above_middle = [&](int node) { return loads[node - first] - label_[node] - step; };
  std::vector<bool> has_room(std::ranges::max(label_) + 1);
  for (int node = first; node < last; ++node) {
    if (above_middle(node) < 0) has_room[label_[node]] = true;
  }
  for (int node = first; node < last; ++node) {
    if (has_room[label_[node]]) excess_[node] = above_middle(node);
  }
  route();
  for (int node = first; node < last; ++node) {
    if (!has_room[label_[node]]) continue;
    loads[node - first] = std::exchange(excess_[node], 0) + label_[node] + step;
  }
  for (int node = 0; node <= hub_; ++node) {
    if (depth_[node] >= 0 || !has_room[label_[node]]) label_[node] += step;
  }
}

// Evens the flow through the nodes `first` to `last` - 1, finding their loads a bit at a time.
void ReplicaNetwork::even_out(int first, int last) {
  free_flag_ = any;
  std::ranges::fill(label_, 0);
  std::vector<int> loads;
  unsigned heaviest = 0;
  for (int node = first; node < last; ++node) {
    Link& link = links_[node];
    link.least = link.most = link.flow;
    loads.push_back(link.flow);
    heaviest = std::max<unsigned>(heaviest, link.flow);
  }
  for (int step = static_cast<int>(std::bit_floor(heaviest)); step > 0; step /= 2) {
    bisect_loads(first, loads, step);
  }
  fix_decided_arcs();
  for (int node = first; node < last; ++node) {
    const int load = loads[node - first];
    if (node < first_broker_) links_[linked_to(node)].flow += load - links_[node].flow;
    links_[node] = {label_[node], load, label_[node] + 1};
  }
}

void ReplicaNetwork::fix_decided_arcs() {
  for (int partition = 0; partition < first_slot_; ++partition) {
    const int topic = problem_.partitions[partition].topic;
    for (int broker = 0; broker < brokers_; ++broker) {
      std::uint8_t& flags = seats_[seat(partition, broker)];
      if (label_[slot(partition, broker)] + cost_of(flags) != label_[cell(topic, broker)]) {
        flags |= fixed;
      }
    }
  }
  for (int node = first_slot_; node < hub_; ++node) {
    Link& link = links_[node];
    if (label_[node] != label_[linked_to(node)]) link.least = link.most = link.flow;
  }
}

Placement ReplicaNetwork::placement() const {
  Placement placement(first_slot_);
  for (int partition = 0; partition < first_slot_; ++partition) {
    for (int broker = 0; broker < brokers_; ++broker) {
      if ((seats_[seat(partition, broker)] & taken) != 0) placement[partition].push_back(broker);
    }
  }
  return placement;
}

}  // namespace regent
