#include "cli/groups/common.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

using GroupOutcomes = std::map<std::string, Status>;

/// Gives the offsets that would be lost. It does not ask about named groups that surely have none.
Result<ResetFile> agree_to_delete(Context& context, RecordsBackend& records,
                                  const Answers<std::string, DescribedGroup>& groups) {
  GroupKinds kinds;
  std::vector<std::string> shown;
  for (const auto& [name, described] : groups) {
    if (!described || described->group.is_active()) continue;
    kinds[name] = described->group.kind();
    shown.push_back(printable(name));
  }
  ResetFile lost;
  bool is_free = !context.has(group_flags::all_groups) || groups.empty();
  for (const auto& [name, position] : records.group_positions(kinds)) {
    is_free = is_free && position && position->partitions().empty();
    if (!position) continue;
    for (const auto& [partition, committed] : position->offsets) {
      lost.offsets[name][partition] = committed.offset;
    }
  }
  if (is_free) return lost;
  constexpr std::size_t names_shown = 20;
  REGENT_TRY(agree_to_lose_offsets(
      context, records, lost,
      fmt::format("This deletes the committed offsets of {}: {}.",
                  counted(std::ssize(shown), "group"), join_some(shown, names_shown))));
  return lost;
}

void print_group_outcomes(Context& context, const GroupsDialect& dialect,
                          const GroupOutcomes& outcomes) {
  std::vector<std::string> deleted;
  std::string failures;
  for (const auto& [name, outcome] : outcomes) {
    if (outcome) {
      deleted.push_back(printable(name));
      continue;
    }
    failures += fmt::format("* Group '{}' could not be deleted due to: {}\n", printable(name),
                            dialect.why_group_stays(outcome.error()));
  }
  if (failures.empty()) {
    return context.print("Deletion of requested consumer groups ('{}') was successful.",
                         join(deleted, ", "));
  }
  print_groups_error(context, "Deletion of some consumer groups failed:");
  context.write(failures);
  if (deleted.empty()) return;
  // The quotes are misplaced as in Kafka.
  context.print("\nThese consumer groups were deleted successfully: '{}', '", join(deleted, "'"));
}

}  // namespace

Result<ExitCode> delete_groups(Context& context, const GroupsDialect& dialect) {
  REGENT_ASSIGN(access, records_of(context));
  RecordsBackend& records = *access;
  REGENT_ASSIGN(names, groups_to_change(context, dialect, records));
  const auto described = records.describe_groups(names, GroupDetail::members);
  if (dialect.all_or_nothing() || context.dry_run())
    REGENT_TRY(check_groups_can_go(records, described));
  REGENT_ASSIGN(lost, agree_to_delete(context, records, described));
  GroupOutcomes outcomes;
  if (context.dry_run()) {
    for (const std::string& name : names) {
      context.print("Would delete group {}.", printable(name));
      outcomes[name] = {};
    }
    context.note("Dry run: nothing was changed.");
  } else {
    outcomes = records.delete_groups(names);
    print_group_outcomes(context, dialect, outcomes);
    note_restoring_offsets(context, lost);
  }
  const Json document = deleted_groups_json(outcomes, context.dry_run());
  if (const auto failures = failures_in(outcomes); !failures.empty() && dialect.all_or_nothing()) {
    return context.report({ErrorCode::failed, failures.begin()->second.message}, document);
  }
  return context.succeed(document);
}

}  // namespace regent
