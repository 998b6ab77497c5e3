#pragma once

#include <nlohmann/json_fwd.hpp>

#include "admin/snapshot/snapshot.h"
#include "cluster/base/result.h"

namespace regent {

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
