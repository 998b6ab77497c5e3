#pragma once

#include "admin/snapshot/snapshot.h"
#include "cluster/broker/admin_port.h"

namespace regent {

/// Files the brokers' statuses by partition, and drops the moves of every finished job but `job`.
Snapshot snapshot_of(ClusterView view, std::set<Capability> capabilities, std::optional<JobId> job);

/// The snapshot with no topic but this one.
Snapshot narrowed_to(const Snapshot& snapshot, std::string_view topic);

}  // namespace regent
