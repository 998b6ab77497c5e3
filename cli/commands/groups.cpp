#include "cli/groups/actions.h"

namespace regent {
namespace {

struct GroupsAction {
  std::string_view flag;
  Run run;
  Arguments::Names takes;
};

std::vector<GroupsAction> groups_actions() {
  return {{"--list", list_groups, {"--state", "--type"}},
          {"--describe",
           describe_groups,
           {"--group", "--all-groups", "--offsets", "--members", "--state", "--verbose"}},
          {"--reset-offsets",
           reset_group_offsets,
           {"--group", "--all-groups", "--topic", "--all-topics", "--to-earliest", "--to-latest",
            "--to-current", "--to-offset", "--shift-by", "--to-datetime", "--by-duration",
            "--from-file", "--execute", "--export", "--save-rollback"}},
          {"--delete", delete_groups, {"--group", "--all-groups"}},
          {"--delete-offsets", delete_offsets_of_group, {"--group", "--topic"}}};
}

/// Refuses a flag that belongs only to other actions. Kafka ignores all but two of those.
Status check_groups_flags(const Context& context, const GroupsAction& chosen) {
  const Arguments& args = context.args();
  const auto takes = [&](std::string_view flag) {
    return std::ranges::count(chosen.takes, flag) > 0;
  };
  for (const GroupsAction& other : groups_actions()) {
    Arguments::Names foreign =
        context.is_twin() ? Arguments::Names{"--group", "--topic"} : other.takes;
    std::erase_if(foreign, takes);
    REGENT_TRY(args.excludes(chosen.flag, foreign));
  }
  if (takes("--all-groups")) REGENT_TRY(args.exactly_one_of({"--group", "--all-groups"}));
  return args.needs("--delete-offsets", {"--group", "--topic"});
}

Result<ExitCode> run_groups(Context& context) {
  const std::vector<GroupsAction> actions = groups_actions();
  Arguments::Names flags;
  for (const GroupsAction& action : actions) flags.push_back(action.flag);
  if (context.is_twin()) flags.emplace_back("--validate-regex");
  REGENT_ASSIGN(flag, context.args().exactly_one_of(flags));
  const auto chosen = std::ranges::find(actions, flag, &GroupsAction::flag);
  if (chosen == actions.end()) return validate_subscription_pattern(context);
  REGENT_TRY(check_groups_flags(context, *chosen));
  const Result<ExitCode> done = chosen->run(context);
  return done ? done : groups_failure(context, done.error());
}

std::vector<Flag> groups_flags() {
  using enum FlagType;
  return {
      {"--list", toggle, "", "List the groups"},
      {"--describe", toggle, "", "Show offsets and lag, or with a flag below members or state"},
      {"--reset-offsets", toggle, "",
       "Move an inactive group; a dry run unless --execute is given"},
      {"--delete", toggle, "", "Delete inactive groups, with their offsets"},
      {"--delete-offsets", toggle, "", "Delete a group's offsets in topics that it is not reading"},
      {"--group", text, "NAME", "This group", Occurs::repeatable},
      {"--all-groups", toggle, "", "Every group"},
      {"--topic", text, "NAME[:0,1]", "This topic, or these partitions of it", Occurs::repeatable},
      {"--all-topics", toggle, "", "Every partition in which the group has committed"},
      {"--offsets", toggle, "", "With --describe: offsets and lag, which is the default"},
      {"--members", toggle, "", "With --describe: the members"},
      {"--state", optional_text, "[STATE,...]",
       "With --describe: state and coordinator. With --list: show states, or list only these"},
      {"--type", optional_text, "[TYPE,...]",
       "With --list: show kinds, or list only these: classic, consumer, streams, share"},
      {"--verbose", toggle, "", "With --describe: also epochs and assignments"},
      {"--to-earliest", toggle, "", "Reset to the oldest record"},
      {"--to-latest", toggle, "", "Reset to the log's end"},
      {"--to-current", toggle, "", "Keep the offsets; with --export, to save them"},
      {"--to-offset", text, "N", "Reset to this offset"},
      {"--shift-by", text, "N", "Move forwards, or back if N is negative"},
      {"--to-datetime", text, "TIME",
       "Reset to 2025-01-31T09:14:02.000, in UTC unless +01:00 follows"},
      {"--by-duration", text, "DURATION", "Reset to that long ago, as in PT1H30M or 1h30m"},
      {"--from-file", text, "FILE", "Reset to the offsets in a CSV file, as --export prints it"},
      {"--execute", toggle, "", "Make the reset"},
      {"--export", toggle, "", "Print the new offsets as CSV"},
      {"--save-rollback", text, "FILE",
       "With --execute: first save the old offsets, for --from-file"}};
}

}  // namespace

Command groups_command() {
  return {
      .name = "groups",
      .summary = "List and describe consumer groups, reset their offsets, and delete them",
      .description =
          "It manages classic, consumer, streams and share groups alike.\n"
          "A reset first shows how many records the group would skip or read again. If one of the\n"
          "groups is active, none is changed. What cannot be read is named, with exit code 4.",
      .common = {.cluster = true, .dry_run = true, .yes = true},
      .flags = groups_flags(),
      .examples = {"regent groups --list --state", "regent groups --describe --group billing",
                   "regent groups --reset-offsets --group billing --topic orders --by-duration 1h",
                   "regent groups --reset-offsets --group billing --topic orders:3 --shift-by 1",
                   "regent groups --reset-offsets --group audit --all-topics --to-latest --execute",
                   "regent groups --delete --group old-reader --yes"},
      .twins = {{.name = "kafka-consumer-groups.sh",
                 .flags = {{"--validate-regex", FlagType::text, "REGEX",
                            "Say whether a subscription pattern is valid"}}}},
      .run = run_groups};
}

}  // namespace regent
