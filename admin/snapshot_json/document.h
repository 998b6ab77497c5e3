#pragma once

#include <nlohmann/json_fwd.hpp>

#include "admin/snapshot/snapshot.h"
#include "cluster/base/result.h"

namespace regent {

inline constexpr std::int32_t snapshot_version = 1;
/// Stands for "no leader" and "no controller", as in Kafka.
inline constexpr BrokerId no_broker_id{-1};

/// A broker's liveness and whether it is drained, in one word.
REGENT_ENUM(DocumentBrokerState, live, drained, stopping, down)

inline DocumentBrokerState document_state(const BrokerRecord& broker) {
  if (broker.liveness == Liveness::down) return DocumentBrokerState::down;
  if (broker.liveness == Liveness::stopping) return DocumentBrokerState::stopping;
  return broker.drained ? DocumentBrokerState::drained : DocumentBrokerState::live;
}

/// One element of a document's `partitions`, before what it leaves out is filled in.
struct PartitionEntry {
  TopicPartition name;
  PartitionState state;
  PartitionObservation observed;
  BrokerList adding;
  BrokerList removing;
  bool has_leader = false;
  bool has_isr = false;
  bool has_min_isr = false;
};

Result<PartitionEntry> read_partition_entry(const nlohmann::ordered_json& json);

/// Refuses an entry that contradicts itself.
Status check_partition_entry(const PartitionEntry& entry);

/// Fills in a missing leader and ISR from the brokers' states.
void fill_in_leader_and_isr(PartitionEntry& entry, const Metadata& metadata);

}  // namespace regent
