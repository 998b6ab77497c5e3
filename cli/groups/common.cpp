#include "cli/groups/common.h"

#include "admin/records/log_offsets.h"
#include "admin/records/topic_directory.h"
#include "cli/framework/units.h"

namespace regent {

Result<GroupListing> selected_groups(Context& context, const GroupsDialect& dialect,
                                     const RetryingClient& kafka) {
  if (context.has(group_flags::all_groups)) return list_cluster_groups(kafka, dialect.scope());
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

Status agree_to_lose_offsets(Context& context, const RetryingClient& kafka, const ResetFile& lost,
                             std::string_view action) {
  std::set<TopicPartition> partitions;
  for (const auto& [group, offsets] : lost.offsets) partitions.merge(keys_in(offsets));
  const Answers<TopicPartition, LogRange> logs = find_ranges(kafka, partitions);
  for (const auto& [group, offsets] : lost.offsets) {
    std::optional<std::int64_t> unread = 0;
    for (const auto& [partition, offset] : offsets) {
      const Result<LogRange>& log = logs.at(partition);
      if (!log) unread.reset();
      if (unread) *unread += log->end - log->nearest_to(offset);
    }
    context.note("Group '{}' loses its place in {}, with {} yet to read.", printable(group),
                 counted(std::ssize(offsets), "partition"),
                 unread ? counted(*unread, "record") : "an unknown number of records");
  }
  return context.needs_confirmation() ? context.confirm(action) : Status();
}

void note_restoring_offsets(Context& context, const ResetFile& offsets) {
  if (offsets.offsets.empty()) return;
  std::string rows;
  const std::string csv = offsets.to_csv();
  for (const std::string_view row : split(trim(csv), '\n'))
    rows += ' ' + shell_word(printable(row));
  std::string groups;
  for (const auto& entry : offsets.offsets)
    groups += " --group " + shell_word(printable(entry.first));
  context.note(
      "To restore the old offsets: printf '%s\\n'{} | regent groups --reset-offsets{} "
      "--from-file - --execute {}",
      rows, groups, context.connection_flags());
}

}  // namespace regent
