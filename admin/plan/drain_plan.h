#pragma once

// Draining by reordering replica lists, for a cluster whose controller cannot drain. Kafka always
// elects the first replica that is in sync, so a broker that is last leads only where no other can.

#include "admin/snapshot/snapshot.h"

namespace regent {

/// A replica list before any drain touched it, and as the latest drain or undrain left it.
struct ReorderedList {
  std::string topic;
  TopicId topic_id;
  PartitionIndex partition = 0;
  BrokerList original;
  BrokerList drained;
  REGENT_FIELDS(topic, topic_id, partition, original, drained)
};

/// What undraining needs, and the cluster cannot keep. docs/formats.md describes its file.
struct DrainRecord {
  BrokerList brokers;   ///< The drained brokers whose old order is all here.
  BrokerList unmarked;  ///< Those of them that the cluster did not let the tools mark.
  std::vector<ReorderedList> lists;
  REGENT_FIELDS(brokers, unmarked, lists)
};

// clang-format off
REGENT_ENUM(DrainObstacle,
  no_other_replica,  // every other replica is drained, or there is none
  not_in_sync,       // the replica that should take over is not in sync
  moving,
  no_leader,
  cordoned,          // the cluster refuses to reorder a list that has a cordoned broker
  changed_since)     // on undraining: someone has reassigned the partition since the drain
// clang-format on

struct LeftPartition {
  std::string topic;
  PartitionIndex partition = 0;
  DrainObstacle reason = DrainObstacle::no_other_replica;
  REGENT_FIELDS(topic, partition, reason)
};

struct DrainPlan {
  std::vector<Assignment> reorderings;
  std::vector<TopicPartition> elections;  ///< To hold once the lists are reordered.
  std::vector<LeftPartition> left;        ///< Where the plan falls short, and why.
  /// Whether an undrain had no record of the old order, and gives the broker an even share instead.
  bool by_share = false;
  DrainRecord record;  ///< To save before a drain's reorderings, and after an undrain's.
};

/// Whether the cluster's mark or the record says that the broker is drained.
bool is_drained(const Snapshot& snapshot, const DrainRecord& record, BrokerId broker);

/// Puts the broker last in every list that can be reordered. Planning again after any part of the
/// plan was carried out gives the rest of it, and the same record.
DrainPlan plan_drain(const Snapshot& snapshot, const DrainRecord& record, BrokerId broker);

/// Restores the recorded lists that nobody else has changed. Other drained brokers stay last.
DrainPlan plan_undrain(const Snapshot& snapshot, const DrainRecord& record, BrokerId broker);

/// The lines of `plan` that would make a broker that is drained by reordering the preferred leader.
std::vector<TopicPartition> drains_undone_by(const Snapshot& snapshot,
                                             const std::vector<Assignment>& plan);

}  // namespace regent
