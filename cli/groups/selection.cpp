#include "cli/groups/selection.h"

#include "admin/records/topic_directory.h"
#include "cli/framework/units.h"
#include "cluster/base/text.h"

namespace regent {

Result<GroupListing> selected_groups(Context& context, const GroupsDialect& dialect,
                                     const RetryingClient& kafka) {
  if (context.args().has(group_flags::all_groups))
    return list_cluster_groups(kafka, dialect.scope());
  GroupListing named;
  for (const std::string& name : context.args()[group_flags::group]) named.groups.push_back({name});
  return named;
}

Result<GroupNames> groups_to_change(Context& context, const GroupsDialect& dialect,
                                    const RetryingClient& kafka) {
  REGENT_ASSIGN(selected, selected_groups(context, dialect, kafka));
  if (selected.gaps.empty()) return selected.names();
  return fail(selected.gaps[0].code, "{}\nNothing was changed.", selected.gaps[0].message);
}

Result<std::vector<TopicChoice>> given_topics(const Arguments& args) {
  std::vector<TopicChoice> topics;
  for (const std::string& text : args[group_flags::topic]) {
    const std::size_t colon = text.find(':');
    topics.push_back({std::string(trim(text.substr(0, colon)))});
    if (colon == std::string::npos) continue;
    REGENT_ASSIGN(numbers, parse_partition_numbers("--topic", text.substr(colon + 1)));
    topics.back().partitions = std::move(numbers);
  }
  return topics;
}

Result<std::map<TopicPartition, Status>> look_up_partitions(
    KafkaClient& client, const std::vector<TopicChoice>& topics) {
  std::set<std::string> names;
  for (const TopicChoice& choice : topics) names.insert(choice.topic);
  REGENT_ASSIGN(directory, TopicDirectory::read(client, names));
  std::map<TopicPartition, Status> found;
  for (const auto& [topic, listed] : topics) {
    for (const PartitionIndex index : listed)
      found[{topic, index}] = directory.check({topic, index});
    if (!listed.empty()) continue;
    if (const auto all = directory.partitions_of(topic)) {
      for (const TopicPartition& partition : *all) found[partition] = {};
    } else {
      found[{topic, unknown_topic_partition}] = all.error();
    }
  }
  return found;
}

Result<std::set<TopicPartition>> existing_partitions(KafkaClient& client,
                                                     const std::vector<TopicChoice>& topics) {
  REGENT_ASSIGN(found, look_up_partitions(client, topics));
  for (const auto& [partition, exists] : found) {
    if (!exists) return with_topic_suggestion(client, partition.topic, exists.error());
  }
  return keys_in(found);
}

}  // namespace regent
