#include "admin/operations/group_guards.h"

#include "cluster/base/text.h"

namespace regent {
namespace {

Status require_whole_topics(RecordsBackend& records, const std::string& group,
                            std::vector<TopicChoice> topics,
                            const std::set<TopicPartition>& chosen) {
  for (TopicChoice& choice : topics) choice.partitions.clear();
  REGENT_ASSIGN(all, existing_partitions(records, topics));
  if (all == chosen) return {};
  return fail(ErrorCode::invalid_usage,
              "'{}' is a share group, whose offsets Kafka deletes only for whole topics; give "
              "--topic without partitions.\nNothing was changed.",
              printable(group));
}

}  // namespace

Result<std::map<TopicPartition, Status>> look_up_partitions(
    RecordsBackend& records, const std::vector<TopicChoice>& topics) {
  std::set<std::string> names;
  for (const TopicChoice& choice : topics) names.insert(choice.topic);
  REGENT_ASSIGN(directory, records.topics(names));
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

Result<std::set<TopicPartition>> existing_partitions(RecordsBackend& records,
                                                     const std::vector<TopicChoice>& topics) {
  REGENT_ASSIGN(found, look_up_partitions(records, topics));
  for (const auto& [partition, exists] : found) {
    if (!exists) return with_topic_suggestion(records, partition.topic, exists.error());
  }
  return keys_in(found);
}

Status check_groups_can_go(RecordsBackend& records,
                           const Answers<std::string, DescribedGroup>& groups) {
  for (const auto& [name, described] : groups) {
    const Status free = described ? require_inactive(described->group)
                                  : with_group_suggestion(records, name, described.error());
    if (!free) return fail(free.error().code, "{}\nNothing was changed.", free.error().message);
  }
  return {};
}

Status require_unused(const ConsumerGroup& group, const std::string& topic) {
  // While a group rebalances, it does not say what it subscribes to.
  if (!group.subscribed_topics.contains(topic) && group.state == "Stable") return {};
  const Status inactive = require_inactive(group);
  if (inactive) return {};
  return fail(ErrorCode::unsafe, "the offsets of topic '{}' are in use: {}", topic,
              inactive.error().message);
}

Result<GroupOffsets> check_offsets_can_go(RecordsBackend& records, const ConsumerGroup& group,
                                          const std::vector<TopicChoice>& topics) {
  REGENT_ASSIGN(partitions, existing_partitions(records, topics));
  if (group.kind() == GroupKind::share) {
    REGENT_TRY(require_whole_topics(records, group.name, topics, partitions));
    if (const Status inactive = require_inactive(group); !inactive) {
      return fail(ErrorCode::unsafe, "{}.\nNothing was changed.", inactive.error().message);
    }
  }
  for (const TopicChoice& choice : topics) {
    if (const Status unused = require_unused(group, choice.topic); !unused) {
      return fail(ErrorCode::unsafe, "{}.\nNothing was changed.", unused.error().message);
    }
  }
  const auto positions = records.group_positions({{group.name, group.kind()}});
  REGENT_TRY(positions.at(group.name));
  GroupOffsets offsets = positions.at(group.name)->offsets;
  std::erase_if(offsets, [&](const auto& entry) { return !partitions.contains(entry.first); });
  return offsets;
}

std::string warning_of_new_group(RecordsBackend& records, const std::string& name) {
  const Error unknown = fail(ErrorCode::unknown_group,
                             "there is no group '{}', so the reset creates it", printable(name));
  return with_group_suggestion(records, name, unknown).message;
}

}  // namespace regent
