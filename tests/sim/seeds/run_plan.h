#pragma once

#include "tests/sim/cluster/cluster.h"

namespace regent::sim {

// clang-format off
/// How much damage to disks a run may do, and so what may be lost.
REGENT_ENUM(Damage,
  // Processes die, but no disk loses anything. Any min ISR. Nothing may be lost.
  none,
  // One broker's disk at a time, until the ISRs are full again. Min ISR is 2 or more. Nothing may be lost.
  one_at_a_time,
  // As above, and with flush.messages=1 any number of machines may lose power together.
  power_cuts_when_flushed,
  // Anything, and unclean elections. Records may be lost, but only by an election that says so.
  unlimited)
// clang-format on

/// The shape of one run, all drawn from its seed.
struct RunPlan {
  ClusterOptions cluster;
  Damage damage = Damage::none;
  std::optional<Duration> store_session_timeout;
  std::size_t socket_buffer_bytes = 0;
  int cold_read_percent = 0;
  bool has_group = false;
  Duration length{};  ///< Of the time in which faults happen.
  /// Each is the longest gap between two; the average is half of it.
  Duration fault_gap{};
  Duration admin_gap{};
  Duration write_gap{};

  /// Roughly what clients write to one partition in a second. Throttles are multiples of it, so
  /// that copies take a while, yet end within recovery_bound.
  std::int64_t bytes_per_second() const { return 300'000 / write_gap.count(); }
  /// The least that min ISR and the replication factor may be.
  int least_copies() const { return damage == Damage::none || damage == Damage::unlimited ? 1 : 2; }
};

/// The partitions that clients use. The administrator makes and deletes them.
inline const std::vector<TopicPartition> workload_partitions{
    {"orders", 0}, {"orders", 1}, {"events", 0}};

RunPlan plan_run(std::uint64_t seed);
std::string describe(const RunPlan& plan);

}  // namespace regent::sim
