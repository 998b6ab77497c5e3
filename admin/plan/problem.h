#pragma once

// A goal as the solvers see it. Brokers go by their numbers in the RackLayout, and those that are
// not targets have been left out.

#include <algorithm>
#include <set>
#include <span>

#include "admin/plan/plan.h"
#include "cluster/model/rack_spread.h"

namespace regent {

using Holders = std::vector<int>;

inline bool holds(std::span<const int> holders, int broker) {
  return std::ranges::find(holders, broker) != holders.end();
}

struct PartitionToPlace {
  int topic = 0;
  std::int32_t factor = 0;
  std::int64_t bytes = 0;
  bool is_sized = false;  ///< Otherwise `bytes` is 0.
  Holders present;
  /// Only while the factor is being lowered: those of `present` that are out of sync.
  Holders stale;
  Holders barred;  ///< Brokers that it may not go to, in order. Only with a factor of 1.
};

/// What a target broker holds of the partitions that the goal does not cover.
struct FixedLoad {
  int replicas = 0;
  int leaders = 0;
  std::int64_t bytes = 0;
};

struct Problem {
  RackLayout layout;
  std::vector<PartitionToPlace> partitions;  ///< By topic.
  /// A topic's partitions are topic_starts[t] up to, but not including, topic_starts[t + 1].
  std::vector<int> topic_starts;
  std::map<std::int32_t, std::vector<RackShare>> shares;  ///< By factor.
  std::vector<FixedLoad> fixed;
  std::vector<int> fixed_in_topic;  ///< Replicas, at [topic * broker_count + broker].
  Holders drained;                  ///< They are given no new preferred leaderships.

  /// Whether `holders`, with `broker` added, can still grow into a list that is spread over racks.
  bool can_add(const PartitionToPlace& partition, const Holders& holders, int broker) const;
  /// Whether the full list `holders` is still spread over racks with `to` in place of `from`.
  bool can_move(const PartitionToPlace& partition, std::span<const int> holders, int from,
                int to) const;

  /// Adds to `holders` as many of `candidates` as fit, those of the lowest `rank(broker)` first.
  void extend(const PartitionToPlace& partition, Holders& holders, const Holders& candidates,
              const auto& rank) const {
    while (std::ssize(holders) < partition.factor) {
      int best = -1;
      for (const int broker : candidates) {
        if ((best < 0 || rank(broker) < rank(best)) && can_add(partition, holders, broker)) {
          best = broker;
        }
      }
      if (best < 0) return;
      holders.push_back(best);
    }
  }

  Holders every_broker() const;
};

/// For each partition of a problem, its brokers in no particular order.
using Placement = std::vector<Holders>;

/// Checks `goal` as plan() describes, and fills in the plan's `current` (in the order of the
/// problem's partitions) and its warnings. The partitions in `kept` count as fixed load.
Result<Problem> pose_problem(const Snapshot& snapshot, const Goal& goal,
                             const std::set<TopicPartition>& kept, Plan& plan);

/// Checks that the goal's topics exist, and that its brokers are distinct and live.
Status check_names(const Metadata& metadata, const Goal& goal);

/// Checks that the goal is possible and allowed for `plan.current`. Adds to the plan's warnings.
Status check_feasible(const Snapshot& snapshot, const Goal& goal, const Problem& problem,
                      Plan& plan);

}  // namespace regent
