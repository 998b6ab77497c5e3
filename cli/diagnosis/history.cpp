// `history` and `logs`, which select by the same flags.

#include "admin/operations/broker_logs.h"
#include "admin/snapshot_json/document.h"
#include "admin/wording/wording.h"
#include "cli/diagnosis/diagnosis.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

namespace history_flags {
constexpr IntegerFlag partition{"--partition", "N", "With --topic: only this partition"};
constexpr BrokerFlag broker{"--broker", "N", "Only this broker"};
constexpr DurationFlag since{"--since", "DURATION", "Only this far back, as in 1h"};
constexpr ChoiceFlag<EventKind> kind{
    "--kind",
    "leader|isr|replicas|broker|controller|config|topic|job|records_set_aside|access|request|gap",
    "Only this kind of event"};
}  // namespace history_flags

bool changes_one_broker(EventKind kind) {
  return kind == EventKind::leader || kind == EventKind::controller;
}

bool changes_a_list(EventKind kind) {
  return kind == EventKind::isr || kind == EventKind::replicas;
}

/// For these kinds the short detail goes in the CHANGE column.
bool detail_is_the_change(EventKind kind) {
  return kind == EventKind::broker || kind == EventKind::topic;
}

std::string event_subject(const HistoryEvent& event) {
  if (event.topic && event.partition)
    return to_string(TopicPartition{*event.topic, *event.partition});
  if (event.topic) return "topic " + *event.topic;
  const bool of_broker = event.kind == EventKind::broker || event.kind == EventKind::config ||
                         event.kind == EventKind::request;
  return of_broker && event.broker ? fmt::format("broker {}", *event.broker) : "cluster";
}

std::string event_change(const HistoryEvent& event) {
  const auto side = [](const BrokerList& brokers) {
    return brokers.empty() ? "none" : to_string(brokers);
  };
  if (event.kind == EventKind::records_set_aside) {
    return fmt::format("{} set aside", counted(event.records.value_or(0), "record"));
  }
  const bool names_brokers = !event.from.empty() || !event.to.empty();
  if (event.kind == EventKind::controller && !names_brokers) return "metadata";
  if (changes_one_broker(event.kind) || changes_a_list(event.kind)) {
    return fmt::format("{} {} -> {}", name_of(event.kind), side(event.from), side(event.to));
  }
  return detail_is_the_change(event.kind) ? event.detail : std::string(name_of(event.kind));
}

std::string gap_reason(const HistoryEvent& gap) {
  const std::string span = gap.after ? "since " + format_local_time(*gap.after) : "before this";
  std::string text = gap.reason == Reason::cluster_unreachable ? "no broker answered " + span
                     : gap.reason == Reason::history_dropped
                         ? "the events " + span + " are no longer kept"
                         : "serve was not watching " + span;
  return gap.detail.empty() ? text : text + "; " + gap.detail;
}

/// The last column, which takes every text that may be long.
std::string event_reason(const HistoryEvent& event) {
  if (event.kind == EventKind::gap) return gap_reason(event);
  std::string text = event.reason == Reason::none && event.after ? "unknown" : spoken(event.reason);
  if (event.broker && event.topic) text += fmt::format(" (broker {})", *event.broker);
  if (event.inferred) text += ", inferred";
  if (!event.requested_by.empty()) text += ", asked by " + event.requested_by;
  if (event.possible_loss) {
    text += event.records ? "; lost at least " + counted(*event.records, "record")
                          : "; may have lost records";
  }
  if (event.missed > 0)
    text += fmt::format("; {} before it not seen", counted(event.missed, "epoch"));
  if (!detail_is_the_change(event.kind) && !event.detail.empty()) text += ": " + event.detail;
  return text;
}

Json event_json(const HistoryEvent& event) {
  Json entry = as_json(event);
  for (const char* key : {"topic", "partition", "broker", "records"}) {
    if (entry[key].is_null()) entry.erase(key);
  }
  if (changes_one_broker(event.kind)) {
    entry["from"] = raw(event.from.empty() ? no_broker_id : event.from.front());
    entry["to"] = raw(event.to.empty() ? no_broker_id : event.to.front());
  } else if (!changes_a_list(event.kind)) {
    entry.erase("from");
    entry.erase("to");
  }
  return entry;
}

FlagList history_filter_flags() {
  using namespace history_flags;
  return {flags::topic.with_help("Only what concerns this topic"), partition, broker, since};
}

Result<HistoryFilter> read_history_filter(const Arguments& args) {
  REGENT_TRY(args.needs(history_flags::partition, {flags::topic}));
  HistoryFilter filter{args[flags::topic], args[history_flags::partition],
                       args[history_flags::broker]};
  if (const auto span = args[history_flags::since]) {
    filter.since = std::max(wall_clock_now() - *span, WallTime{});
  }
  return filter;
}

/// A terminal has no room for today's date, nor for milliseconds.
std::string event_time(const Context& context, WallTime time) {
  return context.screen() ? format_local_time(time) : format_local_timestamp(time);
}

/// How long before its time an event may have happened. Rounding up keeps that true.
std::string event_uncertainty(const HistoryEvent& event) {
  if (!event.after) return "-";
  const Duration span = std::max(event.time - *event.after, 1ms);
  const std::int64_t tenths = (span + 99ms) / 100ms;
  return span < 10s ? fmt::format("{}.{}s", tenths / 10, tenths % 10)
                    : format_duration(std::chrono::ceil<std::chrono::seconds>(span));
}

std::string history_text(const Context& context, const std::vector<HistoryEvent>& events) {
  const bool has_intervals = std::ranges::any_of(
      events, [](const HistoryEvent& event) { return event.after.has_value(); });
  Rows rows{{"TIME", "WHAT", "CHANGE", "WHY"}};
  if (has_intervals) rows = {{"SEEN", "WITHIN", "WHAT", "CHANGE", "WHY"}};
  for (const HistoryEvent& event : events) {
    auto& row = rows.emplace_back(std::vector{event_time(context, event.time), event_subject(event),
                                              event_change(event), event_reason(event)});
    if (has_intervals) row.insert(row.begin() + 1, event_uncertainty(event));
  }
  return format_table(rows);
}

/// The document of schemas/history.schema.json.
Json history_json(const std::vector<HistoryEvent>& events) {
  Json document = Json::object();
  Json& entries = document["events"] = Json::array();
  for (const HistoryEvent& event : events) entries.push_back(event_json(event));
  return document;
}

Result<ExitCode> run_history(Context& context) {
  REGENT_ASSIGN(filter, read_history_filter(context.args()));
  REGENT_TRY(context.require(Capability::history));
  REGENT_ASSIGN(backend, context.backend());
  if (backend->identity().cluster_id.empty()) {
    return fail(
        ErrorCode::no_controller,
        "the history is unknown: the broker has not reached a controller; see regent doctor");
  }
  REGENT_ASSIGN(events, backend->history(filter));
  if (const auto kind = context.args()[history_flags::kind]) {
    std::erase_if(events, [&](const HistoryEvent& event) {
      return event.kind != *kind && event.kind != EventKind::gap;
    });
  }
  if (context.json()) {
    context.print_json(history_json(events));
  } else if (events.empty()) {
    context.note("No event matches.");
  } else {
    context.write(history_text(context, events));
  }
  return ExitCode::ok;
}

Result<ExitCode> run_logs(Context& context) {
  REGENT_ASSIGN(filter, read_history_filter(context.args()));
  REGENT_TRY(context.require(Capability::logs));
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(logs, read_broker_logs(*backend, filter));
  if (context.json()) context.print_json(as_json(logs));
  std::string text;
  for (const BrokerLogLine& line : logs.lines) {
    text += fmt::format("{}  broker {}  {:<7}  {}\n", event_time(context, line.time), line.broker,
                        name_of(line.level), printable(line.message));
  }
  context.write(text);
  if (logs.lines.empty()) context.note("No line matches.");
  if (!logs.unreachable.empty()) {
    context.warn("{} could not be asked", name_brokers(logs.unreachable));
  }
  return ExitCode::ok;
}

}  // namespace

Command history_command() {
  FlagList flags = history_filter_flags();
  flags.push_back(history_flags::kind);
  return {.name = "history",
          .summary = "List leader, ISR, broker, controller and config changes, with their reasons",
          .common = {.cluster = true},
          .flags = std::move(flags),
          .examples = {"regent history --since 1h",
                       "regent history --topic orders --partition 0 --kind leader"},
          .run = run_history};
}

Command logs_command() {
  return {
      .name = "logs",
      .summary = "Read the brokers' recent log lines",
      .description =
          "Without --broker, the logs of all that answer are merged by time. A broker keeps only\n"
          "the latest lines of its present run.",
      .common = {.cluster = true},
      .flags = history_filter_flags(),
      .examples = {"regent logs --broker 2 --since 10m", "regent logs --topic orders"},
      .run = run_logs};
}

}  // namespace regent
