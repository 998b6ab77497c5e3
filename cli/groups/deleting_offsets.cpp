#include "cli/groups/common.h"
#include "cli/groups/tables.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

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
                                                RecordsBackend& records, const std::string& group,
                                                GroupKind kind,
                                                const std::vector<TopicChoice>& topics) {
  REGENT_ASSIGN(outcomes, look_up_partitions(records, topics));
  std::set<TopicPartition> partitions = keys_in(outcomes);
  std::erase_if(partitions, [](const TopicPartition& each) {
    return each.partition == unknown_topic_partition;
  });
  if (context.dry_run()) return std::move(outcomes);
  const Result<PartitionOutcomes> answer = records.delete_offsets(group, kind, partitions);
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
  REGENT_ASSIGN(access, records_of(context));
  RecordsBackend& records = *access;
  GroupOffsets before;
  // An unchecked group gets a consumer group's request, which a share group refuses.
  GroupKind kind = GroupKind::classic;
  if (dialect.all_or_nothing() || context.dry_run()) {
    const Result<ConsumerGroup> described = describe_group(records, group);
    if (!described) return with_group_suggestion(records, group, described.error());
    kind = described->kind();
    REGENT_TRY(dialect.check_offsets_deletable(context, *described));
    REGENT_ASSIGN(present, check_offsets_can_go(records, *described, topics));
    before = std::move(present);
    for (const auto& [partition, committed] : before) {
      context.note("{} the offset in {}, which is {}.",
                   context.dry_run() ? "Would delete" : "To delete:", to_string(partition),
                   committed.offset);
    }
    if (before.empty()) context.note("The group has no offsets there.");
  }
  ResetFile lost;
  for (const auto& [partition, committed] :
       dialect.offsets_to_lose(records, group, topics, before)) {
    lost.offsets[group][partition] = committed.offset;
  }
  if (!lost.offsets.empty()) {
    REGENT_TRY(agree_to_lose_offsets(context, records, lost, "This deletes committed offsets."));
  }
  REGENT_ASSIGN(outcomes, delete_chosen_offsets(context, dialect, records, group, kind, topics));
  context.dry_run() ? context.note("Dry run: nothing was changed.")
                    : note_restoring_offsets(context, lost);

  const Json document = deleted_offsets_json(group, outcomes, before, context.dry_run());
  if (const auto failures = failures_in(outcomes); !failures.empty() && dialect.all_or_nothing()) {
    return context.report({ErrorCode::failed, joined_by_cause(failures).message}, document);
  }
  return context.succeed(document);
}

}  // namespace regent
