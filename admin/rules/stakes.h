#pragma once

// What a request would destroy or make irreversible, as far as a snapshot can tell.

#include "admin/snapshot/snapshot.h"
#include "cluster/config/settings.h"

namespace regent {

// clang-format off
REGENT_ENUM(StakeKind,
  topic_deleted, records_expire, records_compacted, tombstones_dropped, remote_records_deleted,
  offsets_expire, deleted_topics_purged, partitions_added, copies_cut, unclean_election,
  // These come from the ACLs, users and quotas, which are in no snapshot: price_of() finds them.
  own_access_lost, group_cut_off, access_lost, resource_closed, resource_opened, login_changed)
// clang-format on

struct Stake {
  StakeKind kind = StakeKind::topic_deleted;
  std::string topic;  ///< Empty for what concerns the whole cluster.
  std::vector<PartitionIndex> partitions;
  /// For records_expire: the limits that are lowered. None if the topic gets its first age limit.
  std::optional<Retention> lowered;
  std::string change;  ///< As in "go from 3 copies to 1".
};

/// Whether stakes_of() could find any, which saves taking a snapshot for most requests.
bool may_have_stakes(const AdminRequest& request);
/// Empty if the request can destroy nothing. Some stakes prove harmless once records are counted.
std::vector<Stake> stakes_of(const Snapshot& snapshot, const AdminRequest& request);

}  // namespace regent
