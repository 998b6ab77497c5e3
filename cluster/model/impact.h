#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/base/ids.h"

namespace regent {

// clang-format off
/// Why a partition cannot spare the brokers in question.
REGENT_ENUM(Obstacle,
  catching_up,        // enough replicas are up but not yet in sync: the only one that waiting cures
  replica_down,       // a replica that could take over is down, stopping or out of space
  no_other_copy,      // they hold every replica
  min_isr_too_high,   // even with every other replica in sync, too few would be left
  log_dir_failed)     // a replica that could take over is in a log directory that has failed
// clang-format on

struct AffectedPartition {
  std::string topic;
  PartitionIndex partition = 0;
  BrokerList replicas;
  BrokerList isr;  ///< The ISR that would remain.
  std::int32_t min_isr = 1;
  Obstacle obstacle = Obstacle::replica_down;
  BrokerList waiting_for;  ///< The replicas that are catching up, or else those that are down.
  REGENT_FIELDS(topic, partition, replicas, isr, min_isr, obstacle, waiting_for)
};

struct LeaderMove {
  std::string topic;
  PartitionIndex partition = 0;
  BrokerId from{};
  BrokerId to{};
  REGENT_FIELDS(topic, partition, from, to)
};

/// The metadata quorum would be left without a majority.
struct QuorumLoss {
  BrokerList voters;
  BrokerList left;  ///< Those that could still vote.
  std::int64_t majority = 0;
  Obstacle obstacle = Obstacle::replica_down;  ///< no_other_copy: too few even if all returned.
  BrokerList waiting_for;
  REGENT_FIELDS(voters, left, majority, obstacle, waiting_for)
};

/// What losing some brokers would do. Partitions that it leaves no worse off are not listed.
struct Impact {
  std::vector<AffectedPartition> offline;
  /// Would keep a leader but refuse acks=all writes, or sink further below min ISR.
  std::vector<AffectedPartition> under_min_isr;
  std::vector<LeaderMove> leader_moves;
  std::optional<QuorumLoss> quorum_lost;

  bool safe() const { return offline.empty() && under_min_isr.empty() && !quorum_lost; }
  /// Whether it becomes safe once the replicas now catching up have done so.
  bool waiting_helps() const;
  REGENT_FIELDS(offline, under_min_isr, leader_moves, quorum_lost)
};

}  // namespace regent
