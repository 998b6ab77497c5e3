#pragma once

// What each partition weighs, and what each broker should carry, as the load balancer sees them.

#include <array>

#include "admin/plan/problem.h"

namespace regent {

inline constexpr int measure_count = 6;
/// The measures before this one go with every replica.
inline constexpr int first_leader_measure = static_cast<int>(LoadMeasure::bytes_out);

constexpr bool is_count(LoadMeasure measure) {
  return measure == LoadMeasure::replicas || measure == LoadMeasure::leaders;
}
constexpr bool is_traffic(LoadMeasure measure) {
  return !is_count(measure) && measure != LoadMeasure::disk;
}

/// By LoadMeasure, in bytes, bytes a second or replicas.
using Loads = std::array<double, measure_count>;

struct PartitionLoad {
  /// Zero on a measure that is left out. A partition that is too hot counts as about one broker's
  /// share, so that the other brokers share what is left.
  Loads loads{};
  double bytes = 0;  ///< What one copy takes; an estimate if unknown.
  /// Its replicas and leader stay unless they must go: it is moving, out of sync or of unknown
  /// size.
  bool pinned = false;
  bool estimated = false;  ///< Some of `loads` is an estimate, so others should move before it.
};

struct BrokerAllowance {
  Loads fixed{};  ///< Of the partitions that the goal does not cover.
  Loads share{};
  /// The bytes that may be copied to it, even if none of its replicas is deleted meanwhile.
  double room = 0;
  double free_bytes = 0;  ///< As `room`, for forced copies. Both are infinite if unknown.
  bool drained = false;
};

/// Where a problem's partitions are, or are to be.
struct Arrangement {
  Placement holders;
  std::vector<int> leaders;  ///< -1 where the preferred leader is not a target.
  bool operator==(const Arrangement&) const = default;
};

/// The least and the most of each measure for one broker.
struct LoadLimits {
  Loads low{};
  Loads high{};
};

struct LoadModel {
  std::vector<PartitionLoad> partitions;  ///< In the problem's order.
  std::vector<BrokerAllowance> brokers;
  Arrangement present;
  std::array<bool, measure_count> known{};
  double band = default_load_band;
  bool by_capacity = false;
  std::vector<HotPartition> too_hot;

  /// The band of each broker, with its width scaled separately for disk and for traffic.
  std::vector<LoadLimits> limits(double disk_scale = 1, double traffic_scale = 1) const;
  std::vector<Loads> totals(const Arrangement& arrangement) const;
  /// The amount of each measure that counts as 1 when measures are compared: the mean share.
  Loads units() const;
  /// The sum of the distances by which `loads` lie outside `bounds`, in units.
  double excess(const std::vector<Loads>& loads, const std::vector<LoadLimits>& bounds) const;
};

/// `current` lists the problem's partitions. Fails if most sizes are unknown, and warns of whatever
/// else is.
Result<LoadModel> model_load(const Snapshot& snapshot, const Goal& goal, const Problem& problem,
                             const std::vector<Assignment>& current,
                             std::vector<std::string>& warnings);

}  // namespace regent
