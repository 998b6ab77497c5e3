#pragma once

// What brokers tell the controller.

#include <algorithm>
#include <variant>
#include <vector>

#include "cluster/model/metadata.h"
#include "cluster/model/status.h"

namespace regent {

/// The logs that a broker had when it was last admitted, and has started without.
struct MissingLogs {
  /// Set if a whole directory is gone. `partitions` then lists the logs that remain instead.
  bool all_but = false;
  std::vector<PartitionKey> partitions;  ///< Sorted.
  bool any() const { return all_but || !partitions.empty(); }
  bool includes(const PartitionKey& key) const {
    return std::ranges::binary_search(partitions, key) != all_but;
  }
  REGENT_FIELDS(all_but, partitions)
};

struct Registration {
  /// Its id, addresses, configuration, run and disk; the controller fills in the rest.
  BrokerRecord broker;
  std::string cluster_id;  ///< Empty for disks that have never been admitted.
  std::int64_t starts = 0;
  // See DiskIdentity.
  std::vector<RunId> intact_runs;
  std::vector<RunId> complete_runs;
  MissingLogs missing;
  Revision revision = 0;
  REGENT_FIELDS(broker, cluster_id, starts, intact_runs, complete_runs, missing, revision)
};

struct IsrMember {
  BrokerId broker{};
  Incarnation incarnation{};
  bool operator==(const IsrMember&) const = default;
  REGENT_FIELDS(broker, incarnation)
};

/// A leader's request to change the ISR. It gets no reply: accepted or refused, the partition's
/// version rises, which tells the leader that no copy of the proposal can still take effect.
struct IsrProposal {
  PartitionKey partition;
  PartitionVersion version{};
  std::vector<IsrMember> isr;
  REGENT_FIELDS(partition, version, isr)
};

/// Sent for every replica of a leaderless partition, whose log cannot change in that epoch.
struct LogReport {
  PartitionKey partition;
  LeaderEpoch epoch{};
  LogEnd log;
  REGENT_FIELDS(partition, epoch, log)
};

/// The replica has found a bad checksum. It may truncate once it is out of the ISR and the ELR.
struct DamageReport {
  PartitionKey partition;
  LeaderEpoch epoch{};
  Offset offset = 0;
  REGENT_FIELDS(partition, epoch, offset)
};

struct WatermarkReport {
  PartitionKey partition;
  LeaderEpoch epoch{};
  Offset offset = 0;
  REGENT_FIELDS(partition, epoch, offset)
};

struct SetAsideReport {
  TopicPartition partition;
  Reason reason = Reason::none;
  std::string path;
  Offset first_offset = 0;
  std::int64_t records = 0;
  REGENT_FIELDS(partition, reason, path, first_offset, records)
};

struct DiskReport {
  bool full = false;
  REGENT_FIELDS(full)
};

/// A disk is filling up, and holds logs of this deleted topic.
struct SpaceWanted {
  TopicId topic;
  REGENT_FIELDS(topic)
};

/// Only append alternatives.
using Report = std::variant<IsrProposal, LogReport, DamageReport, WatermarkReport, SetAsideReport,
                            DiskReport, SpaceWanted>;

}  // namespace regent
