#pragma once

#include "cli/groups/groups.h"

namespace regent {

/// The groups of --group, or with --all-groups all that can be listed.
Result<GroupListing> selected_groups(Context& context, const GroupsDialect& dialect,
                                     const RetryingClient& kafka);

/// As selected_groups(), but it fails if some could not be listed.
Result<GroupNames> groups_to_change(Context& context, const GroupsDialect& dialect,
                                    const RetryingClient& kafka);

Result<std::vector<TopicChoice>> given_topics(const Arguments& args);

/// Takes the place of the partitions of a topic that does not exist. The JSON shows it as it is.
constexpr PartitionIndex unknown_topic_partition = -1;

/// Each chosen partition, and whether it exists.
Result<std::map<TopicPartition, Status>> look_up_partitions(KafkaClient& client,
                                                            const std::vector<TopicChoice>& topics);

/// Fails unless they all exist.
Result<std::set<TopicPartition>> existing_partitions(KafkaClient& client,
                                                     const std::vector<TopicChoice>& topics);

}  // namespace regent
