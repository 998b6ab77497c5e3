#include "admin/records/group_changes.h"
#include "admin/records/group_offsets.h"
#include "admin/records/log_offsets.h"
#include "cli/groups/common.h"
#include "cli/groups/tables.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

Status require_whole_topics(KafkaClient& client, const std::string& group,
                            std::vector<TopicChoice> topics,
                            const std::set<TopicPartition>& chosen) {
  for (TopicChoice& choice : topics) choice.partitions.clear();
  REGENT_ASSIGN(all, existing_partitions(client, topics));
  if (all == chosen) return {};
  return usage_error(
      "'{}' is a share group, whose offsets Kafka deletes only for whole topics; give "
      "--topic without partitions.\nNothing was changed.",
      printable(group));
}

/// Fails unless all of the offsets can be deleted. Gives those that exist.
Result<GroupOffsets> check_offsets_can_go(const RetryingClient& kafka, const ConsumerGroup& group,
                                          const std::vector<TopicChoice>& topics) {
  REGENT_ASSIGN(partitions, existing_partitions(kafka.client, topics));
  if (group.kind() == GroupKind::share) {
    REGENT_TRY(require_whole_topics(kafka.client, group.name, topics, partitions));
    if (const Status inactive = require_inactive(group); !inactive) {
      return fail(ErrorCode::unsafe, "{}.\nNothing was changed.", inactive.error().message);
    }
  }
  for (const TopicChoice& choice : topics) {
    // While a group rebalances, it does not say what it subscribes to.
    if (!group.subscribed_topics.contains(choice.topic) && group.state == "Stable") continue;
    if (const Status inactive = require_inactive(group); !inactive) {
      return fail(ErrorCode::unsafe,
                  "the offsets of topic '{}' are in use: {}.\nNothing was changed.", choice.topic,
                  inactive.error().message);
    }
  }
  const auto positions = fetch_group_positions(kafka, {{group.name, group.kind()}});
  REGENT_TRY(positions.at(group.name));
  GroupOffsets offsets = positions.at(group.name)->offsets;
  std::erase_if(offsets, [&](const auto& entry) { return !partitions.contains(entry.first); });
  return offsets;
}

void print_offset_outcomes(Context& context, const GroupsDialect& dialect, const std::string& group,
                           const Result<PartitionOutcomes>& answer,
                           const PartitionOutcomes& outcomes) {
  if (!answer) {
    const bool unknown = answer.error().code == ErrorCode::unknown_group;
    print_groups_error(context, unknown
                                    ? fmt::format("'{}' does not exist.", printable(group))
                                    : "Encounter some unknown error: " + answer.error().message);
  } else if (!failures_in(*answer).empty()) {
    print_groups_error(context, "Encounter some partition level error, see the follow-up details:");
  } else {
    context.print("Request succeed for deleting offsets with topic {} group {}",
                  printable(join(context.args()[group_flags::topic], ", ")), printable(group));
  }
  Rows rows;
  for (const auto& [partition, outcome] : outcomes) {
    rows.push_back(
        {partition.topic,
         partition.partition == unknown_topic_partition ? "Not Provided"
                                                        : std::to_string(partition.partition),
         outcome ? "Successful" : "Error: " + dialect.why_offset_stays(outcome.error())});
  }
  context.write("\n" +
                kafka_table(context, {{"TOPIC", 30}, {"PARTITION", 15}, {"STATUS", 15}}, rows));
}

Result<PartitionOutcomes> delete_chosen_offsets(Context& context, const GroupsDialect& dialect,
                                                const RetryingClient& kafka,
                                                const std::string& group, GroupKind kind,
                                                const std::vector<TopicChoice>& topics) {
  REGENT_ASSIGN(outcomes, look_up_partitions(kafka.client, topics));
  std::set<TopicPartition> partitions = keys_in(outcomes);
  std::erase_if(partitions, [](const TopicPartition& each) {
    return each.partition == unknown_topic_partition;
  });
  if (context.dry_run()) return std::move(outcomes);
  const Result<PartitionOutcomes> answer = delete_group_offsets(kafka, group, kind, partitions);
  for (const TopicPartition& partition : partitions) {
    if (!answer) outcomes[partition] = answer.error();
    if (answer && answer->contains(partition)) outcomes[partition] = answer->at(partition);
  }
  print_offset_outcomes(context, dialect, group, answer, outcomes);
  return std::move(outcomes);
}

}  // namespace

Result<ExitCode> delete_offsets_of_group(Context& context, const GroupsDialect& dialect) {
  const std::vector<std::string> named = context.args()[group_flags::group];
  if (named.size() != 1) return usage_error("--delete-offsets needs one --group");
  const std::string& group = named[0];
  REGENT_ASSIGN(topics, given_topics(context.args()));
  REGENT_ASSIGN(kafka, kafka_client_of(context));
  GroupOffsets before;
  // An unchecked group gets a consumer group's request, which a share group refuses.
  GroupKind kind = GroupKind::classic;
  if (dialect.all_or_nothing() || context.dry_run()) {
    const Result<ConsumerGroup> described = describe_consumer_groups(kafka, {group}).at(group);
    if (!described) return with_group_suggestion(kafka, group, described.error());
    kind = described->kind();
    REGENT_TRY(dialect.check_offsets_deletable(context, *described));
    REGENT_ASSIGN(present, check_offsets_can_go(kafka, *described, topics));
    before = std::move(present);
    for (const auto& [partition, committed] : before) {
      context.note("{} the offset in {}, which is {}.",
                   context.dry_run() ? "Would delete" : "To delete:", to_string(partition),
                   committed.offset);
    }
    if (before.empty()) context.note("The group has no offsets there.");
  }
  ResetFile lost;
  for (const auto& [partition, committed] : dialect.offsets_to_lose(kafka, group, topics, before)) {
    lost.offsets[group][partition] = committed.offset;
  }
  if (!lost.offsets.empty()) {
    REGENT_TRY(agree_to_lose_offsets(context, kafka, lost, "This deletes committed offsets."));
  }
  REGENT_ASSIGN(outcomes, delete_chosen_offsets(context, dialect, kafka, group, kind, topics));
  context.dry_run() ? context.note("Dry run: nothing was changed.")
                    : note_restoring_offsets(context, lost);

  Json partitions = Json::array();
  for (const auto& [partition, outcome] : outcomes) {
    Json entry = as_json(partition);
    entry["committed"] = before.contains(partition) ? Json(before.at(partition).offset) : Json();
    entry["error"] = outcome ? Json() : as_json(outcome.error());
    partitions.push_back(std::move(entry));
  }
  const Json entry = {{"name", group}, {"partitions", std::move(partitions)}};
  const Json document = {{"action", "delete-offsets"},
                         {"dry_run", context.dry_run()},
                         {"groups", Json::array({entry})}};
  if (const auto failures = failures_in(outcomes); !failures.empty() && dialect.all_or_nothing()) {
    return context.report({ErrorCode::failed, joined_by_cause(failures).message}, document);
  }
  return context.succeed(document);
}

}  // namespace regent
