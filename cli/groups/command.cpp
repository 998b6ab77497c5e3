#include <algorithm>

#include "cli/groups/groups.h"

namespace regent {
namespace {

struct GroupsAction {
  FlagSpec flag;
  Result<ExitCode> (*run)(Context&, const GroupsDialect&);
  FlagList takes;
};

std::vector<GroupsAction> groups_actions() {
  using namespace group_flags;
  return {{list, list_groups, {state, type}},
          {describe, describe_groups, {group, all_groups, offsets, members, state, verbose}},
          {reset_offsets,
           reset_group_offsets,
           {group, all_groups, topic, all_topics, to_earliest, to_latest, to_current, to_offset,
            shift_by, to_datetime, by_duration, from_file, execute, export_csv, save_rollback}},
          {remove, delete_groups, {group, all_groups}},
          {delete_offsets, delete_offsets_of_group, {group, topic}}};
}

}  // namespace

FlagList groups_action_flags() {
  using namespace group_flags;
  return {list, describe, reset_offsets, remove, delete_offsets};
}

Result<ExitCode> run_groups(Context& context, const GroupsDialect& dialect) {
  using namespace group_flags;
  const Arguments& args = context.args();
  REGENT_ASSIGN(given, args.exactly_one_of(groups_action_flags()));
  const std::vector<GroupsAction> actions = groups_actions();
  const GroupsAction& chosen = *std::ranges::find(actions, given, &GroupsAction::flag);
  for (const GroupsAction& other : actions) {
    REGENT_TRY(args.excludes(given, dialect.refused_flags(other.takes), chosen.takes));
  }
  if (std::ranges::count(chosen.takes, FlagSpec(all_groups)) > 0)
    REGENT_TRY(args.exactly_one_of({group, all_groups}));
  REGENT_TRY(args.needs(delete_offsets, {group, topic}));
  return chosen.run(context, dialect);
}

Command groups_command() {
  using namespace group_flags;
  return {
      .name = "groups",
      .summary = "List and describe consumer groups, reset their offsets, and delete them",
      .description =
          "It manages classic, consumer, streams and share groups alike.\n"
          "A reset first shows how many records the group would skip or read again. If one of the\n"
          "groups is active, none is changed. What cannot be read is named, with exit code 4.",
      .common = {.cluster = true, .dry_run = true, .yes = true},
      .flags = list_of(list, describe, reset_offsets, remove, delete_offsets, group, all_groups,
                       topic, all_topics, offsets, members, state, type, verbose, to_earliest,
                       to_latest, to_current, to_offset, shift_by, to_datetime, by_duration,
                       from_file, execute, export_csv, save_rollback),
      .examples = {"regent groups --list --state", "regent groups --describe --group billing",
                   "regent groups --reset-offsets --group billing --topic orders --by-duration 1h",
                   "regent groups --reset-offsets --group billing --topic orders:3 --shift-by 1",
                   "regent groups --reset-offsets --group audit --all-topics --to-latest --execute",
                   "regent groups --delete --group old-reader --yes"},
      .run = [](Context& context) { return run_groups(context, {}); }};
}

}  // namespace regent
