#include "cli/groups/selection.h"

#include "admin/records/topic_directory.h"
#include "cli/records/partition_selection.h"
#include "cluster/base/text.h"

namespace regent {

GroupScope listing_scope(const Context& context) {
  return context.is_twin() ? GroupScope::consumers : GroupScope::readers;
}

bool is_foreign_to_twin(const Context& context, const ConsumerGroup& group) {
  return context.is_twin() && group.kind() != GroupKind::classic &&
         group.kind() != GroupKind::consumer;
}

void warn_of_foreign_group(Context& context, const ConsumerGroup& group) {
  context.warn(fmt::format("'{}' is a {} group, not a consumer group; regent groups manages it",
                           printable(group.name), group.type));
}

Result<GroupListing> selected_groups(Context& context, const RetryingClient& kafka) {
  if (context.args().has("--all-groups")) return list_cluster_groups(kafka, listing_scope(context));
  GroupListing named;
  for (const std::string& name : context.args().all("--group")) named.groups.push_back({name});
  return named;
}

Result<GroupNames> groups_to_change(Context& context, const RetryingClient& kafka) {
  REGENT_ASSIGN(selected, selected_groups(context, kafka));
  if (selected.gaps.empty()) return selected.names();
  return fail(selected.gaps[0].code, "{}\nNothing was changed.", selected.gaps[0].message);
}

Result<std::vector<TopicChoice>> given_topics(const Arguments& args) {
  std::vector<TopicChoice> topics;
  for (const std::string& text : args.all("--topic")) {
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
      found[{topic, -1}] = all.error();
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
