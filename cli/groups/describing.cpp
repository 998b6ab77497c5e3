#include "admin/wording/wording.h"
#include "cli/groups/common.h"
#include "cli/groups/holding_transactions.h"
#include "cli/groups/tables.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

/// Groups that cannot be described are added to `gaps`, but a named one must exist.
Result<std::vector<ConsumerGroup>> described_groups(Context& context, const GroupsDialect& dialect,
                                                    const RetryingClient& kafka,
                                                    std::vector<Error>& gaps) {
  REGENT_ASSIGN(selected, selected_groups(context, dialect, kafka));
  gaps = selected.gaps;
  std::vector<ConsumerGroup> groups;
  for (const auto& [name, group] : describe_consumer_groups(kafka, selected.names())) {
    if (group) {
      REGENT_TRY(dialect.check_describable(context, *group));
      groups.push_back(*group);
    } else if (group.error().code != ErrorCode::unknown_group) {
      gaps.push_back(group.error());
    } else if (context.has(group_flags::group)) {
      return dialect.unknown_group(kafka, name, group.error());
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

Json partition_lag_json(const ConsumerGroup& group, const PartitionLag& lag) {
  Json entry = as_json(lag.partition);
  entry["committed"] = lag.committed ? Json(lag.committed->offset) : Json();
  entry["leader_epoch"] = lag.committed ? as_json(lag.committed->leader_epoch) : Json();
  entry["log_start"] = lag.log ? Json(lag.log->start) : Json();
  entry["log_end"] = lag.log ? Json(lag.log->end) : Json();
  entry["lag"] = as_json(lag.lag());
  entry["lag_ms"] = as_json(lag.lag_time);
  entry["member"] = lag.readers.empty() ? Json() : Json(group.members[lag.readers[0]].id);
  entry["members"] = Json::array();
  for (const std::size_t reader : lag.readers) entry["members"].push_back(group.members[reader].id);
  entry["error"] = lag.log ? as_json(lag.offset_error) : as_json(lag.log.error());
  return entry;
}

/// Gives the groups as JSON.
Json show_lag(Context& context, const GroupsDialect& dialect, const RetryingClient& kafka,
              const std::vector<ConsumerGroup>& groups, std::vector<Error>& gaps) {
  auto lags = measure_lag(kafka, groups);
  if (dialect.times_lag()) add_lag_times(kafka, lags);
  // Scripts cut the plain table by column, so a pipe gets the new one only with --verbose.
  const bool verbose = context.has(group_flags::verbose);
  const bool with_time = dialect.times_lag() && (verbose || context.screen());
  const HoldingTransactions transactions(kafka, lags);
  std::map<TopicPartition, Error> unread;
  Json entries = Json::array();
  for (const ConsumerGroup& group : groups) {
    const Result<GroupLag>& lag = lags.at(group.name);
    Json entry = as_json(group);
    entry["lag"] = lag ? as_json(total_lag(*lag)) : Json();
    entry["lag_ms"] = lag ? as_json(longest_lag_time(*lag)) : Json();
    entry["partitions"] = lag ? Json::array() : Json();
    if (lag) {
      std::map<TopicPartition, Error> unreadable;
      for (const PartitionLag& each : *lag) {
        if (context.json()) {
          entry["partitions"].push_back(partition_lag_json(group, each));
          const OpenTransaction* holder = transactions.holding(each);
          entry["partitions"].back()["held_by"] = holder != nullptr ? as_json(*holder) : Json();
        }
        if (!each.log) unread.emplace(each.partition, each.log.error());
        if (each.log && each.offset_error) unreadable.emplace(each.partition, *each.offset_error);
      }
      for (Error& cause : by_cause(unreadable)) gaps.push_back(std::move(cause));
      note_group_state(context, group);
      context.write(lag_table(context, group, *lag, verbose, with_time));
      dialect.note_lag(context, group, *lag);
      transactions.explain(context, group.name, *lag);
    } else {
      gaps.push_back(lag.error());
    }
    entries.push_back(std::move(entry));
  }
  for (Error& cause : by_cause(unread)) gaps.push_back(std::move(cause));
  return entries;
}

}  // namespace

Error GroupsDialect::unknown_group(const RetryingClient& kafka, const std::string& name,
                                   const Error& error) const {
  return with_group_suggestion(kafka, name, error);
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
  REGENT_ASSIGN(kafka, kafka_client_of(context));
  std::vector<Error> gaps;
  REGENT_ASSIGN(groups, described_groups(context, dialect, kafka, gaps));
  Json entries = as_json(groups);
  if (args.has(group_flags::members) || args.has(group_flags::state)) {
    for (const ConsumerGroup& group : groups) {
      note_group_state(context, group);
      context.write((args.has(group_flags::members) ? members_table : state_table)(
          context, group, args.has(group_flags::verbose)));
    }
  } else {
    entries = show_lag(context, dialect, kafka, groups, gaps);
  }
  if (context.json()) {
    context.print_json(
        {{"action", "describe"}, {"groups", std::move(entries)}, {"gaps", as_json(gaps)}});
  }
  return dialect.report_gaps(context, gaps);
}

}  // namespace regent
