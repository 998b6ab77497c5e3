#pragma once

#include "admin/snapshot/snapshot.h"
#include "cluster/model/cluster_view.h"

namespace regent {

/// Indexes replica statuses by partition, and drops the moves of every finished job but `job`.
Snapshot snapshot_of(ClusterView view, std::set<Capability> capabilities, std::optional<JobId> job);

/// Adds what a broker says of its copy, if it is one of the partition's replicas.
void file_replica(Snapshot& snapshot, BrokerId broker, ReplicaStatus replica);

/// A stand-in id for a topic from a file or from Kafka before 2.8. It depends only on the name, so
/// that two snapshots agree.
TopicId topic_id_from_name(std::string_view name);
inline bool has_own_id(const Topic& topic) { return topic.id != topic_id_from_name(topic.name); }

/// The snapshot with no topic but this one.
Snapshot narrowed_to(const Snapshot& snapshot, std::string_view topic);

}  // namespace regent
