#pragma once

#include "cluster/model/metadata.h"

namespace regent {

struct GroupSettings {
  std::int32_t offsets_partitions = 50;  ///< offsets.topic.num.partitions
  /// offsets.topic.replication.factor; none if nobody has set it.
  std::optional<std::int32_t> offsets_replication_factor;
  std::int64_t offsets_segment_bytes = 104'857'600;  ///< offsets.topic.segment.bytes
  Duration offsets_retention = 168h;                 ///< offsets.retention.minutes
  std::int32_t offset_metadata_bytes = 4096;         ///< offset.metadata.max.bytes
  Duration initial_rebalance_delay = 3s;             ///< group.initial.rebalance.delay.ms
  Duration shortest_session = 6s;                    ///< group.min.session.timeout.ms
  Duration longest_session = 30min;                  ///< group.max.session.timeout.ms
  std::int32_t most_members = 5000;                  ///< group.max.size
  std::int64_t memory_bytes = 536'870'912;           ///< regent.groups.memory.bytes
};

GroupSettings group_settings(const Metadata& metadata, BrokerId broker, const ConfigMap& file);

/// The partition of the offsets topic whose leader coordinates `group`, by Kafka's rule.
PartitionIndex offsets_partition_of(std::string_view group, std::size_t partition_count);

}  // namespace regent
