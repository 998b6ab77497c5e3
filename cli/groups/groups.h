#pragma once

#include "admin/operations/group_guards.h"
#include "admin/records/offset_reset.h"
#include "cli/framework/connection.h"

namespace regent {

namespace group_flags {
constexpr Toggle list{"--list", "List the groups"};
constexpr Toggle describe{"--describe",
                          "Show offsets and lag, or with a flag below members or state"};
constexpr Toggle reset_offsets{"--reset-offsets",
                               "Move an inactive group; a dry run unless --execute is given"};
constexpr Toggle remove{"--delete", "Delete inactive groups, with their offsets"};
constexpr Toggle delete_offsets{"--delete-offsets",
                                "Delete a group's offsets in topics that it is not reading"};
constexpr RepeatedFlag group{"--group", "NAME", "This group"};
constexpr Toggle all_groups{"--all-groups", "Every group"};
constexpr RepeatedFlag topic{"--topic", "NAME[:0,1]", "This topic, or these partitions of it"};
constexpr Toggle all_topics{"--all-topics", "Every partition in which the group has committed"};
constexpr Toggle offsets{"--offsets", "With --describe: offsets and lag, which is the default"};
constexpr Toggle members{"--members", "With --describe: the members"};
constexpr OptionalTextFlag state{
    "--state", "[STATE,...]",
    "With --describe: state and coordinator. With --list: show states, or list only these"};
constexpr OptionalTextFlag type{
    "--type", "[TYPE,...]",
    "With --list: show kinds, or list only these: classic, consumer, streams, share"};
constexpr Toggle verbose{"--verbose", "With --describe: also epochs and assignments"};
constexpr Toggle to_earliest{"--to-earliest", "Reset to the oldest record"};
constexpr Toggle to_latest{"--to-latest", "Reset to the log's end"};
constexpr Toggle to_current{"--to-current", "Keep the offsets; with --export, to save them"};
constexpr TextFlag to_offset{"--to-offset", "N", "Reset to this offset"};
constexpr TextFlag shift_by{"--shift-by", "N", "Move forwards, or back if N is negative"};
constexpr TextFlag to_datetime{"--to-datetime", "TIME",
                               "Reset to 2025-01-31T09:14:02.000, in UTC unless +01:00 follows"};
constexpr TextFlag by_duration{"--by-duration", "DURATION",
                               "Reset to that long ago, as in PT1H30M or 1h30m"};
constexpr TextFlag from_file{"--from-file", "FILE",
                             "Reset to the offsets in a CSV file, as --export prints it"};
constexpr Toggle execute{"--execute", "Make the reset"};
constexpr Toggle export_csv{"--export", "Print the new offsets as CSV"};
constexpr TextFlag save_rollback{"--save-rollback", "FILE",
                                 "With --execute: first save the old offsets, for --from-file"};
}  // namespace group_flags

/// A group that a reset has selected, and where its offsets would go.
struct ResetCandidate {
  const std::string& name;
  const Result<ConsumerGroup>& group;  ///< An error if the group does not exist yet.
  ResetTargets targets;
  bool from_file = false;
  std::optional<std::string> refusal;  ///< Why the whole reset must not be made.
};

/// Where `regent groups` and kafka-consumer-groups.sh differ. The defaults are Regent's, and each
/// is defined beside the action that calls it.
struct GroupsDialect {
  virtual ~GroupsDialect() = default;

  /// Which of another action's flags are refused rather than ignored.
  virtual FlagList refused_flags(const FlagList& of_other_action) const { return of_other_action; }
  /// The kinds of group that --list and --all-groups find.
  virtual GroupScope scope() const { return GroupScope::readers; }
  /// Whether a change is checked first and refused as a whole, and one failure fails the command.
  virtual bool all_or_nothing() const { return true; }
  /// Ends --list and --describe.
  virtual Result<ExitCode> report_gaps(Context& context, const std::vector<Error>& gaps) const {
    return context.report_gaps(gaps);
  }

  // --describe
  virtual Status check_describable(Context&, const ConsumerGroup&) const { return {}; }
  virtual Error unknown_group(RecordsBackend& records, const std::string& name,
                              const Error& error) const;
  /// Whether lag is given in time too.
  virtual bool times_lag() const { return true; }
  /// Says what the table's numbers add up to, and what they hide.
  virtual void note_lag(Context& context, const ConsumerGroup& group, const GroupLag& lag) const;

  // --delete and --delete-offsets
  virtual std::string why_group_stays(const Error& error) const { return error.message; }
  virtual std::string why_offset_stays(const Error& error) const { return error.message; }
  virtual Status check_offsets_deletable(Context&, const ConsumerGroup&) const { return {}; }
  /// The offsets that --delete-offsets would lose. `checked` is what its check found, if it ran.
  virtual GroupOffsets offsets_to_lose(RecordsBackend&, const std::string&,
                                       const std::vector<TopicChoice>&,
                                       const GroupOffsets& checked) const {
    return checked;
  }

  // --reset-offsets
  /// Settles a conflict between --topic and the other ways to choose partitions.
  virtual Status choose_topics(const Arguments& args, std::vector<TopicChoice>& topics) const;
  /// The kind of group whose requests read and reset this group's offsets.
  virtual GroupKind request_kind(const ConsumerGroup& group) const { return group.kind(); }
  /// Whether the group has a place in the reset. It may clear the targets, or set a refusal.
  virtual Result<bool> admit(Context& context, RecordsBackend& records,
                             ResetCandidate& candidate) const;
  /// `groups` have offsets in the file, but are not being reset.
  virtual void warn_of_unused_rows(Context& context, const std::vector<std::string>& groups) const;
  /// Shows each offset's move, and what the group skips or replays by it.
  virtual void note_reset_cost(Context& context, const GroupReset& reset) const;
  /// Ends a reset whose commit has failed.
  virtual Result<ExitCode> report_failed_reset(Context& context, const Error& error,
                                               const Json& document) const {
    return context.report(error, document);
  }
  virtual void note_reset_done(Context& context, const std::vector<GroupReset>& resets) const;
};

Command groups_command();
FlagList groups_action_flags();
Result<ExitCode> run_groups(Context& context, const GroupsDialect& dialect);

// The actions. Their flags have been checked against each other.
Result<ExitCode> list_groups(Context& context, const GroupsDialect& dialect);
Result<ExitCode> describe_groups(Context& context, const GroupsDialect& dialect);
Result<ExitCode> reset_group_offsets(Context& context, const GroupsDialect& dialect);
Result<ExitCode> delete_groups(Context& context, const GroupsDialect& dialect);
Result<ExitCode> delete_offsets_of_group(Context& context, const GroupsDialect& dialect);

/// Prints an error as Kafka does: on stdout, after an empty line.
inline void print_groups_error(Context& context, std::string_view message) {
  context.print("\nError: {}", message);
}

}  // namespace regent
