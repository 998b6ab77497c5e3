#pragma once

// What the recorder keeps of the cluster between two readings, and across restarts. It is stored
// packed (docs/formats.md), so fields may only be appended.

#include "admin/snapshot/remembered.h"
#include "cluster/model/metadata.h"

namespace regent {

/// A high watermark, and the epoch of the leader that reported it.
struct EpochWatermark {
  Watermark mark;
  LeaderEpoch epoch{};
  REGENT_FIELDS(mark, epoch)
};

struct PartitionMemory {
  BrokerList replicas;
  std::optional<BrokerId> leader;
  LeaderEpoch leader_epoch{};
  BrokerList isr;
  /// Out of the ISR, yet Kafka elects them unasked. Deduced until a reading of details tells.
  BrokerList eligible;
  Reason leader_reason = Reason::none;
  WallTime leader_since;
  Reason isr_reason = Reason::none;
  WallTime isr_since;
  /// Kept only while the last leader is known to have had every record below it.
  std::optional<EpochWatermark> watermark;
  /// The latest watermark that was read before `isr` was, which all its members therefore reach.
  std::optional<EpochWatermark> confirmed;
  std::optional<Reassignment> move;
  REGENT_FIELDS(replicas, leader, leader_epoch, isr, eligible, leader_reason, leader_since,
                isr_reason, isr_since, watermark, confirmed, move)
};

struct TopicMemory {
  TopicId id;
  std::vector<PartitionMemory> partitions;
  std::optional<ConfigMap> configs;  ///< None until they have been read.
  std::int32_t min_isr = 1;
  bool may_elect_uncleanly = true;
  bool may_be_compacted = true;
  REGENT_FIELDS(id, partitions, configs, min_isr, may_elect_uncleanly, may_be_compacted)
};

struct BrokerMemory {
  BrokerId id{};
  bool is_up = false;
  WallTime since;
  Endpoint endpoint;
  std::optional<ConfigMap> overrides;
  std::optional<ConfigMap> file_configs;
  REGENT_FIELDS(id, is_up, since, endpoint, overrides, file_configs)
};

struct ControllerMemory {
  std::optional<BrokerId> node;
  std::optional<std::int32_t> epoch;  ///< Only under KRaft.
  WallTime seen_at;
  REGENT_FIELDS(node, epoch, seen_at)
};

struct ClusterMemory {
  std::optional<WallTime> seen_at;     ///< When the latest metadata was asked for.
  std::optional<WallTime> details_at;  ///< The same for configs and moves.
  std::map<std::string, TopicMemory> topics;
  std::vector<BrokerMemory> brokers;
  std::optional<ControllerMemory> controller;
  std::optional<ConfigMap> configs;
  bool has_eligible_replicas = false;
  Remembered remembered;

  /// Null unless it is the same topic, and not an earlier one of that name.
  TopicMemory* find(const Topic& topic) {
    const auto found = topics.find(topic.name);
    return found == topics.end() || found->second.id != topic.id ? nullptr : &found->second;
  }
  const TopicMemory* find(const Topic& topic) const {
    const auto found = topics.find(topic.name);
    return found == topics.end() || found->second.id != topic.id ? nullptr : &found->second;
  }
  REGENT_FIELDS(seen_at, details_at, topics, brokers, controller, configs, has_eligible_replicas,
                remembered)
};

}  // namespace regent
