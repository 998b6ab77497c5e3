#include "admin/diagnose/transaction_words.h"
#include "admin/wording/wording.h"
#include "cli/groups/common.h"
#include "cli/groups/tables.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

/// Groups that cannot be described are added to `gaps`, but a named one must exist.
Result<std::vector<DescribedGroup>> described_groups(Context& context, const GroupsDialect& dialect,
                                                     RecordsBackend& records, GroupDetail detail,
                                                     std::vector<Error>& gaps) {
  REGENT_ASSIGN(selected, selected_groups(context, dialect, records));
  gaps = selected.gaps;
  std::vector<DescribedGroup> groups;
  for (auto& [name, group] : records.describe_groups(selected.names(), detail)) {
    if (group) {
      REGENT_TRY(dialect.check_describable(context, group->group));
      groups.push_back(*std::move(group));
    } else if (group.error().code != ErrorCode::unknown_group) {
      gaps.push_back(group.error());
    } else if (context.has(group_flags::group)) {
      return dialect.unknown_group(records, name, group.error());
    }
  }
  return groups;
}

void note_group_state(Context& context, const ConsumerGroup& group) {
  const std::string name = printable(group.name);
  const std::string kind =
      group.kind() == GroupKind::classic ? "Consumer" : capitalised(group.type);
  if (!group.is_active()) {
    context.note("\n{} group '{}' has no active members.", kind, name);
  } else if (group.state == "NotReady") {
    context.note("\nWarning: {} group '{}' is not ready, as when one of its topics is missing.",
                 kind, name);
  } else if (group.state != "Stable") {
    context.note("\nWarning: {} group '{}' is rebalancing.", kind, name);
  }
}

void explain_holding_transactions(Context& context, const std::string& group, const GroupLag& lag) {
  std::map<std::string, std::vector<TopicPartition>> partitions_by_holder;
  for (const PartitionLag& each : lag) {
    const std::optional<OpenTransaction>& holder = each.held_by;
    if (!holder) continue;
    std::string words = name_transaction(*holder);
    if (holder->standing == TransactionStanding::hanging) {
      words += ", which is hanging (see regent doctor)";
    } else if (holder->record && holder->record->started) {
      words += ", open since " + format_local_time(*holder->record->started);
    }
    partitions_by_holder[words].push_back(each.partition);
  }
  for (const auto& [holder, partitions] : partitions_by_holder) {
    context.explain("If '{}' reads only committed records, it is held back in {} by {}.",
                    printable(group), printable(list_partitions(partitions)), printable(holder));
  }
}

void show_lag(Context& context, const GroupsDialect& dialect, const ConsumerGroup& group,
              const GroupLag& lag) {
  // Scripts cut the plain table by column, so a pipe gets the new one only with --verbose.
  const bool verbose = context.has(group_flags::verbose);
  const bool with_time = dialect.times_lag() && (verbose || context.screen());
  note_group_state(context, group);
  context.write(lag_table(context, group, lag, verbose, with_time));
  dialect.note_lag(context, group, lag);
  explain_holding_transactions(context, group.name, lag);
}

}  // namespace

Error GroupsDialect::unknown_group(RecordsBackend& records, const std::string& name,
                                   const Error& error) const {
  return with_group_suggestion(records, name, error);
}

void GroupsDialect::note_lag(Context& context, const ConsumerGroup& group,
                             const GroupLag& lag) const {
  std::int64_t known = 0;
  std::int64_t missed = 0;
  std::vector<std::string> unknown, overtaken, ahead;
  for (const PartitionLag& each : lag) {
    const std::string name = printable(to_string(each.partition));
    known += std::max<std::int64_t>(each.lag().value_or(0), 0);
    missed += each.missed();
    if (!each.lag()) unknown.push_back(name);
    if (each.missed() > 0) overtaken.push_back(name);
    if (each.lag().value_or(0) < 0) ahead.push_back(name);
  }
  const std::string name = printable(group.name);
  if (lag.empty()) {
    context.note("Group '{}' has no committed offsets.", name);
  } else if (unknown.empty()) {
    context.note("Total lag of '{}': {}.", name, known);
  } else {
    context.note("Total lag of '{}': {}unknown in {}.", name,
                 known > 0 ? fmt::format("at least {}; ", known) : "", join_some(unknown));
  }
  const auto oldest = std::ranges::max_element(lag, {}, &PartitionLag::lag_time);
  if (oldest != lag.end() && oldest->lag_time > 0ms) {
    context.note("Its oldest unread record has waited {}{}, in {}.",
                 longest_lag_time(lag) ? "" : "at least ", format_age(*oldest->lag_time),
                 printable(to_string(oldest->partition)));
  }
  if (group.kind() == GroupKind::share && !lag.empty()) {
    context.note(
        "In a share group, CURRENT-OFFSET is the start offset, and LAG leaves out the records "
        "beyond it that are finished.");
  }
  if (missed > 0) {
    context.warn("{}{} deleted before '{}' read them, in {}; they count in its lag",
                 group.kind() == GroupKind::share ? "up to " : "",
                 counted(missed, "record was", "records were"), name, join_some(overtaken));
  }
  if (!ahead.empty()) {
    context.warn(
        "'{}' has committed past the log's end in {}, as happens when a log loses records; it "
        "may skip new ones until it is reset",
        name, join_some(ahead));
  }
}

Result<ExitCode> describe_groups(Context& context, const GroupsDialect& dialect) {
  const Arguments& args = context.args();
  REGENT_TRY(args.at_most_one_of({group_flags::offsets, group_flags::members, group_flags::state}));
  if (!args[group_flags::state].value_or("").empty()) {
    return usage_error("--state takes a value only with --list");
  }
  REGENT_ASSIGN(access, records_of(context));
  RecordsBackend& records = *access;
  std::vector<Error> gaps;
  GroupDetail detail = dialect.times_lag() ? GroupDetail::lag_time : GroupDetail::lag;
  if (args.has(group_flags::members) || args.has(group_flags::state)) detail = GroupDetail::members;
  REGENT_ASSIGN(groups, described_groups(context, dialect, records, detail, gaps));
  for (const auto& [group, lag] : groups) {
    if (!lag) {
      note_group_state(context, group);
      context.write((args.has(group_flags::members) ? members_table : state_table)(
          context, group, args.has(group_flags::verbose)));
    } else if (*lag) {
      show_lag(context, dialect, group, **lag);
    }
  }
  for (Error& gap : lag_gaps(groups)) gaps.push_back(std::move(gap));
  if (context.json()) context.print_json(described_groups_json(groups, gaps));
  return dialect.report_gaps(context, gaps);
}

}  // namespace regent
