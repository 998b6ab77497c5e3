// The maximum flows of ReplicaNetwork. This is Dinic's algorithm, except that a round serves every
// node that lacks flow, not just the nearest, and that paths are sought from those nodes backwards,
// which meets far fewer dead ends.

#include "admin/plan/replica_network.h"
#include "cluster/base/scramble.h"

namespace regent {
namespace {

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

/// Gives each node that the excess can reach a depth greater than that of a node that can supply
/// it.
///
/// Topics meet only at the brokers. So each pass searches every topic to its end, which stays in
/// the cache, and only then goes on from the brokers. A broker is thus deeper than all the cells of
/// its pass, and can draw on distant excess in the same round as on near excess.
class ReplicaNetwork::DepthSearch {
 public:
  explicit DepthSearch(ReplicaNetwork& network)
      : net_(network),
        depth_(network.depth_),
        rack_members_(network.racks_, network.brokers_),
        cells_(3, network.brokers_) {
    for (int broker = 0; broker < net_.brokers_; ++broker) {
      rack_members_.set(net_.problem_.layout.rack_of(broker), broker);
    }
  }

  /// Stops early once it has reached all of `sinks`, if there are any.
  void run(const std::vector<int>& sinks) && {
    std::ranges::fill(depth_, -1);
    for (int broker = 0; broker < net_.brokers_; ++broker) {
      if (net_.excess_[net_.first_broker_ + broker] > 0) reach_broker(broker, 0);
    }
    if (net_.excess_[net_.hub_] > 0) depth_[net_.hub_] = 0;
    cross_hub(0);
    const auto is_reached = [&](int node) { return depth_[node] >= 0; };
    for (bool is_first = true; is_first || !new_brokers_.empty(); is_first = false) {
      const Holders brokers = std::exchange(new_brokers_, {});
      const int depth = deepest_ + 1;
      for (int topic = 0; topic + 1 < std::ssize(net_.problem_.topic_starts); ++topic) {
        if (is_first) start_from_excess(topic, depth);
        for (const int broker : brokers) {
          const int cell = net_.cell(topic, broker);
          if (depth_[cell] >= 0 || !net_.can_fall(cell, net_.first_broker_ + broker)) continue;
          reach_cell(topic, broker, depth);
        }
        search_topic(topic, depth);
      }
      ++deepest_;
      for (const int broker : new_brokers_) depth_[net_.first_broker_ + broker] = deepest_;
      cross_hub(deepest_);
      if (!sinks.empty() && std::ranges::all_of(sinks, is_reached)) return;
    }
  }

 private:
  /// The rows of cells_.
  enum CellRow : std::uint8_t { seen, expanding, found };

  struct Slot {
    int partition = 0;
    int rack = 0;
  };

  int node_of(Slot slot) const {
    return net_.first_slot_ + slot.partition * net_.racks_ + slot.rack;
  }

  void reach_broker(int broker, int depth) {
    depth_[net_.first_broker_ + broker] = depth;
    new_brokers_.push_back(broker);
  }
  void reach_cell(int topic, int broker, int depth) {
    const int cell = net_.cell(topic, broker);
    depth_[cell] = depth;
    cells_.set(found, broker);
    has_cells_ = true;
    const int above = net_.first_broker_ + broker;
    if (depth_[above] < 0 && net_.can_rise(cell, above)) reach_broker(broker, depth);
  }
  void reach_slot(Slot slot, int depth) {
    if (depth_[node_of(slot)] >= 0) return;
    depth_[node_of(slot)] = depth;
    slots_.push_back(slot);
  }
  void reach_partition(int partition, int depth) {
    depth_[partition] = depth;
    partitions_.push_back(partition);
  }

  /// `depth` is that of the brokers just reached.
  void cross_hub(int depth) {
    const int hub = net_.hub_;
    const auto feeds_hub = [&](int at) { return net_.can_rise(net_.first_broker_ + at, hub); };
    if (depth_[hub] < 0 && std::ranges::any_of(new_brokers_, feeds_hub)) depth_[hub] = depth + 1;
    deepest_ = depth + 2;
    for (int broker = 0; depth_[hub] >= 0 && broker < net_.brokers_; ++broker) {
      const int node = net_.first_broker_ + broker;
      if (depth_[node] < 0 && net_.can_fall(node, hub)) reach_broker(broker, deepest_);
    }
  }

  void start_from_excess(int topic, int depth) {
    const std::vector<int>& starts = net_.problem_.topic_starts;
    for (int partition = starts[topic]; partition < starts[topic + 1]; ++partition) {
      if (net_.excess_[partition] > 0) reach_partition(partition, depth);
      for (int rack = 0; rack < net_.racks_; ++rack) {
        if (net_.excess_[node_of({partition, rack})] > 0) reach_slot({partition, rack}, depth);
      }
    }
    for (int broker = 0; broker < net_.brokers_; ++broker) {
      if (net_.excess_[net_.cell(topic, broker)] > 0) reach_cell(topic, broker, depth);
    }
  }

  /// Breadth first, from the nodes just reached, which have `depth`.
  void search_topic(int topic, int depth) {
    const auto has_frontier = [&] { return has_cells_ || !slots_.empty() || !partitions_.empty(); };
    if (!has_frontier()) return;
    cells_.fill(seen, 0);
    while (has_frontier()) {
      deepest_ = std::max(deepest_, depth++);
      for (int at = 0; at < cells_.words(); ++at) {
        cells_.word(expanding, at) = std::exchange(cells_.word(found, at), 0);
        cells_.word(seen, at) |= cells_.word(expanding, at);
      }
      const auto slots = std::ssize(slots_);
      if (std::exchange(has_cells_, false)) leave_cells(topic, depth);
      for (const int partition : partitions_) {
        for (int rack = 0; rack < net_.racks_; ++rack) {
          const Slot slot{partition, rack};
          if (net_.can_rise(node_of(slot), partition)) reach_slot(slot, depth);
        }
      }
      partitions_.clear();
      for (int at = 0; at < slots; ++at) leave_slot(topic, slots_[at], depth);
      slots_.erase(slots_.begin(), slots_.begin() + slots);
    }
  }

  void leave_cells(int topic, int depth) {
    const std::vector<int>& starts = net_.problem_.topic_starts;
    for (int row = starts[topic]; row < starts[topic + 1]; ++row) {
      cells_.for_each(
          [&](int at) {
            return cells_.word(expanding, at) & net_.taken_.word(row, at) &
                   net_.tight_.word(row, at);
          },
          [&](int broker) { reach_slot({row, net_.problem_.layout.rack_of(broker)}, depth); });
    }
  }

  void leave_slot(int topic, Slot slot, int depth) {
    const int row = slot.partition;
    if (depth_[row] < 0 && net_.can_fall(node_of(slot), row)) reach_partition(row, depth);
    cells_.for_each(
        [&](int at) {
          return rack_members_.word(slot.rack, at) & net_.tight_.word(row, at) &
                 ~net_.taken_.word(row, at) & ~cells_.word(seen, at);
        },
        [&](int broker) {
          cells_.set(seen, broker);
          if (depth_[net_.cell(topic, broker)] < 0) reach_cell(topic, broker, depth);
        });
  }

  ReplicaNetwork& net_;
  std::vector<int>& depth_;
  BitRows rack_members_;
  int deepest_ = 0;
  Holders new_brokers_;

  // What has been reached, and not yet left, in the topic at hand.
  BitRows cells_;
  bool has_cells_ = false;
  std::vector<Slot> slots_;
  std::vector<int> partitions_;
};

void ReplicaNetwork::find_tight_seats() {
  for (int partition = 0; partition < first_slot_; ++partition) {
    const int* cells = &label_[cell(problem_.partitions[partition].topic, 0)];
    const int* slots = &label_[slot(partition, 0)];
    for (int at = 0; at < open_.words(); ++at) {
      const BitRows::Word costly = ~free_.word(partition, at);
      BitRows::Word tight = 0;
      for (BitRows::Word rest = open_.word(partition, at); rest != 0; rest &= rest - 1) {
        const int bit = std::countr_zero(rest);
        const int broker = at * BitRows::word_bits + bit;
        const int cost = static_cast<int>(costly >> bit & 1);
        tight |= BitRows::Word{slots[problem_.layout.rack_of(broker)] + cost == cells[broker]}
                 << bit;
      }
      tight_.word(partition, at) = tight;
    }
  }
}

bool ReplicaNetwork::route() {
  find_tight_seats();
  std::vector<int> sinks;
  for (int node = 0; node <= hub_; ++node) {
    if (excess_[node] < 0) sinks.push_back(node);
  }
  while (true) {
    if (std::ranges::none_of(excess_, [](int excess) { return excess > 0; })) {
      std::ranges::fill(depth_, -1);
      return false;
    }
    DepthSearch(*this).run(sinks);
    // A sink that the excess cannot reach now will never become reachable.
    std::erase_if(sinks, [&](int sink) { return depth_[sink] < 0; });
    if (sinks.empty()) return true;
    std::ranges::fill(next_arc_, 0);
    for (const int sink : sinks) {
      while (excess_[sink] < 0 && fetch_one_unit(sink)) continue;
    }
    std::erase_if(sinks, [&](int sink) { return excess_[sink] == 0; });
  }
}

int ReplicaNetwork::find_supplier(int node) {
  int& position = next_arc_[node];
  // As unsigned numbers, the -1 of an unreached node is the greatest.
  const auto is_nearer = [&, depth = static_cast<unsigned>(depth_[node])](int other) {
    return static_cast<unsigned>(depth_[other]) < depth;
  };
  const auto if_rises = [&](int owner, int other) {
    return is_nearer(other) && can_rise(owner, owner == node ? other : node) ? other : -1;
  };
  const auto if_falls = [&](int owner, int other) {
    return is_nearer(other) && can_fall(owner, owner == node ? other : node) ? other : -1;
  };
  const auto if_seat = [&](int partition, int broker, bool taken, int other) {
    return tight_.test(partition, broker) && taken_.test(partition, broker) == taken &&
                   is_nearer(other)
               ? other
               : -1;
  };

  if (node < first_slot_) {
    const int first = slot(node, 0);
    return scan_round(node, racks_, position,
                      [&](int rack) { return if_falls(first + rack, first + rack); });
  }
  if (node < first_cell_) {
    const int partition = linked_to(node);
    const int rack = (node - first_slot_) % racks_;
    const int size = problem_.layout.size_of(rack);
    const int first = problem_.layout.first_of(rack);
    const int cells = cell(problem_.partitions[partition].topic, first);
    return scan_round(node, size + 1, position, [&](int at) {
      return at == size ? if_rises(node, partition)
                        : if_seat(partition, first + at, true, cells + at);
    });
  }
  if (node < first_broker_) {
    const int topic = (node - first_cell_) / brokers_;
    const int broker = (node - first_cell_) % brokers_;
    const int first = problem_.topic_starts[topic];
    const int size = problem_.topic_starts[topic + 1] - first;
    const int slots = slot(first, broker);
    return scan_round(node, size + 1, position, [&](int at) {
      return at == size ? if_falls(node, first_broker_ + broker)
                        : if_seat(first + at, broker, false, slots + at * racks_);
    });
  }
  if (node < hub_) {
    const int topics = static_cast<int>(problem_.topic_starts.size()) - 1;
    return scan_round(node, topics + 1, position, [&](int topic) {
      const int tail = cell(topic, node - first_broker_);
      return topic == topics ? if_falls(node, hub_) : if_rises(tail, tail);
    });
  }
  return scan_round(node, brokers_, position, [&](int broker) {
    return if_rises(first_broker_ + broker, first_broker_ + broker);
  });
}

bool ReplicaNetwork::fetch_one_unit(int sink) {
  if (depth_[sink] < 0) return false;
  path_.assign(1, sink);
  while (excess_[path_.back()] <= 0) {
    if (const int tail = find_supplier(path_.back()); tail >= 0) {
      path_.push_back(tail);
      continue;
    }
    depth_[path_.back()] = -1;  // A dead end for the rest of this round.
    path_.pop_back();
    if (path_.empty()) return false;
  }
  for (std::size_t at = path_.size() - 1; at > 0; --at) push(path_[at], path_[at - 1]);
  return true;
}

}  // namespace regent
