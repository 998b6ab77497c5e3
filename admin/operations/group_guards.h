#pragma once

// The checks before a change to a group, which the commands and the admin API both make.

#include "admin/records/records_backend.h"

namespace regent {

/// A topic, or some of its partitions.
struct TopicChoice {
  std::string topic;
  std::vector<PartitionIndex> partitions;  ///< Empty means all.
};

/// Takes the place of the partitions of a topic that does not exist. The JSON shows it as it is.
constexpr PartitionIndex unknown_topic_partition = -1;

/// Each chosen partition, and whether it exists.
Result<std::map<TopicPartition, Status>> look_up_partitions(RecordsBackend& records,
                                                            const std::vector<TopicChoice>& topics);

/// Fails unless they all exist.
Result<std::set<TopicPartition>> existing_partitions(RecordsBackend& records,
                                                     const std::vector<TopicChoice>& topics);

/// Fails unless every group exists and is inactive.
Status check_groups_can_go(RecordsBackend& records,
                           const Answers<std::string, DescribedGroup>& groups);

/// Fails if the group's members may be reading the topic.
Status require_unused(const ConsumerGroup& group, const std::string& topic);

/// Fails unless all of the offsets can be deleted. Gives those that exist.
Result<GroupOffsets> check_offsets_can_go(RecordsBackend& records, const ConsumerGroup& group,
                                          const std::vector<TopicChoice>& topics);

/// For a reset of a group that does not exist, which is often a misspelt one.
std::string warning_of_new_group(RecordsBackend& records, const std::string& name);

}  // namespace regent
