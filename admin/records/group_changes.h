#pragma once

// Changing groups of every kind. A coordinator refuses each of these while it could disturb a
// member.

#include "admin/records/consumer_groups.h"

namespace regent {

/// Fails as `unsafe` if the group has members, and names them.
Status require_inactive(const ConsumerGroup& group);

/// What became of each partition of a request.
using PartitionOutcomes = std::map<TopicPartition, Status>;

/// Creates the group if need be. An error says how many of the offsets were stored.
Status commit_group_offsets(const RetryingClient& kafka, const std::string& group, GroupKind kind,
                            const std::map<TopicPartition, Offset>& offsets);

/// A share group loses its offsets in the whole of each topic that is among the partitions.
Result<PartitionOutcomes> delete_group_offsets(const RetryingClient& kafka,
                                               const std::string& group, GroupKind kind,
                                               const std::set<TopicPartition>& partitions);

std::map<std::string, Status> delete_consumer_groups(const RetryingClient& kafka,
                                                     const GroupNames& groups);

}  // namespace regent
