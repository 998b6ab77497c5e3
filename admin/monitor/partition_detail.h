#pragma once

#include "admin/monitor/overview.h"
#include "cluster/base/result.h"

namespace regent {

/// A replica's part in its partition, and how far its log goes if its broker said.
struct ReplicaDetail {
  BrokerId broker{};
  bool up = false;
  bool silent = false;  ///< Up as far as the controller knows, but it did not answer.
  bool in_sync = false;
  bool eligible = false;
  bool adding = false;
  bool removing = false;
  std::optional<Offset> end_offset;
  std::optional<std::int64_t> size_bytes;
  REGENT_FIELDS(broker, up, silent, in_sync, eligible, adding, removing, end_offset, size_bytes)
};

/// GET /v1/partition: what the status page shows of a chosen partition.
struct PartitionDetail {
  bool stale = false;
  std::string topic;
  PartitionIndex partition = 0;
  PartitionHealth health = PartitionHealth::healthy;
  std::optional<BrokerId> leader;
  Reason leader_reason = Reason::none;
  WallTime leader_since;
  std::int32_t min_isr = 1;
  std::vector<ReplicaDetail> replicas;
  REGENT_FIELDS(stale, topic, partition, health, leader, leader_reason, leader_since, min_isr,
                replicas)
};

Result<PartitionDetail> detail_of(const Snapshot& snapshot, const TopicPartition& name);

}  // namespace regent
