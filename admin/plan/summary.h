#pragma once

#include "admin/snapshot/snapshot.h"

namespace regent {

/// All unknown if the snapshot has nothing on the partition.
const PartitionObservation& observation_of(const Snapshot& snapshot,
                                           const TopicPartition& partition);
std::optional<std::int64_t> size_of(const Snapshot& snapshot, const TopicPartition& partition);

/// A sum with an unknown term is unknown.
void add_bytes(std::optional<std::int64_t>& sum, std::optional<std::int64_t> bytes);

struct BrokerLoad {
  std::int64_t replicas = 0;
  std::int64_t leaders = 0;           ///< Counts preferred leaders.
  std::optional<std::int64_t> bytes;  ///< None if the size of one of its partitions is unknown.
  /// From producers and from leaders. Like the next two, none if one of its terms is unknown.
  std::optional<std::int64_t> bytes_in_per_second;
  std::optional<std::int64_t> bytes_out_per_second;        ///< To consumers and to followers.
  std::optional<std::int64_t> leader_bytes_in_per_second;  ///< From producers.
  REGENT_FIELDS(replicas, leaders, bytes, bytes_in_per_second, bytes_out_per_second,
                leader_bytes_in_per_second)

  static BrokerLoad idle() { return {0, 0, 0, 0, 0, 0}; }
  void add_replica(const PartitionObservation& partition);
  /// Adds what leading the partition brings, beyond holding a replica of it.
  void add_leadership(const PartitionObservation& partition, std::int64_t followers);
};

struct BrokerChange {
  BrokerId id{};
  std::optional<std::string> rack;
  BrokerLoad before;  ///< Counts all topics, not only the plan's.
  BrokerLoad after;
  std::int64_t bytes_in = 0;  ///< To copy, as far as sizes are known.
  std::int64_t bytes_out = 0;
  REGENT_FIELDS(id, rack, before, after, bytes_in, bytes_out)
};

/// What a plan costs and what it achieves.
struct PlanSummary {
  std::int64_t partitions = 0;
  std::int64_t partitions_changed = 0;
  std::int64_t copies = 0;
  std::int64_t removals = 0;
  std::int64_t leader_changes = 0;    ///< Counts changes of preferred leader.
  std::optional<std::int64_t> bytes;  ///< To copy; none if one of the sizes is unknown.
  std::optional<std::int64_t> throttle;
  /// The busiest broker's copy time at that throttle, not counting writes made meanwhile.
  std::optional<Duration> duration_ms;
  std::vector<BrokerChange> brokers;
  REGENT_FIELDS(partitions, partitions_changed, copies, removals, leader_changes, bytes, throttle,
                duration_ms, brokers)
};

/// Compares `proposed` with the eventual replicas. Partitions that do not exist are passed over.
PlanSummary summarise(const Snapshot& snapshot, const std::vector<Assignment>& proposed,
                      std::optional<std::int64_t> throttle);

/// How long `bytes` take at a rate above zero, rounded up.
Duration time_to_copy(std::int64_t bytes, std::int64_t bytes_per_second);

}  // namespace regent
