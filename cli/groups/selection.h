#pragma once

#include "cli/groups/actions.h"

namespace regent {

/// kafka-consumer-groups.sh lists fewer kinds of group than `regent groups`.
GroupScope listing_scope(const Context& context);

/// Whether this is kafka-consumer-groups.sh, with a kind of group that Kafka's does not manage.
bool is_foreign_to_twin(const Context& context, const ConsumerGroup& group);

/// Says which kind the group is, and that `regent groups` manages it.
void warn_of_foreign_group(Context& context, const ConsumerGroup& group);

/// Those of --group, or with --all-groups all that can be listed.
Result<GroupListing> selected_groups(Context& context, const RetryingClient& kafka);

/// As selected_groups(), but it fails if some could not be listed.
Result<GroupNames> groups_to_change(Context& context, const RetryingClient& kafka);

/// One --topic: "orders", or "orders:0,1".
struct TopicChoice {
  std::string topic;
  std::vector<PartitionIndex> partitions;  ///< Empty means all.
};

Result<std::vector<TopicChoice>> given_topics(const Arguments& args);

/// Each chosen partition and whether it exists. A whole topic that does not is partition -1.
Result<std::map<TopicPartition, Status>> look_up_partitions(KafkaClient& client,
                                                            const std::vector<TopicChoice>& topics);

/// Fails unless they all exist.
Result<std::set<TopicPartition>> existing_partitions(KafkaClient& client,
                                                     const std::vector<TopicChoice>& topics);

}  // namespace regent
