#include "cli/diagnosis/history_view.h"

#include "admin/snapshot_json/document.h"
#include "admin/wording/wording.h"
#include "cli/framework/format.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

bool changes_one_broker(EventKind kind) {
  return kind == EventKind::leader || kind == EventKind::controller;
}

bool changes_a_list(EventKind kind) {
  return kind == EventKind::isr || kind == EventKind::replicas;
}

/// For these the detail is a few words, and is the change itself.
bool detail_is_the_change(EventKind kind) {
  return kind == EventKind::broker || kind == EventKind::topic;
}

std::string event_subject(const HistoryEvent& event) {
  if (event.topic && event.partition)
    return to_string(TopicPartition{*event.topic, *event.partition});
  if (event.topic) return "topic " + *event.topic;
  const bool of_broker = event.kind == EventKind::broker || event.kind == EventKind::config;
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

/// Whatever is of unbounded length goes here, in the last column.
std::string event_reason(const HistoryEvent& event) {
  std::string text = spoken(event.reason);
  if (event.broker && event.topic) {
    text += fmt::format(" (broker {})", *event.broker);
  }
  if (!event.requested_by.empty()) text += ", asked by " + event.requested_by;
  if (event.possible_loss) {
    text += event.records ? "; lost at least " + counted(*event.records, "record")
                          : "; may have lost records";
  }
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

}  // namespace

std::vector<Flag> history_filter_flags() {
  return {{"--topic", FlagType::text, "T", "Only what concerns this topic"},
          {"--partition", FlagType::integer, "N", "With --topic: only this partition"},
          {"--broker", FlagType::broker, "N", "Only this broker"},
          {"--since", FlagType::duration, "DURATION", "Only this far back, as in 1h"}};
}

Result<HistoryFilter> read_history_filter(const Arguments& args) {
  REGENT_TRY(args.needs("--partition", {"--topic"}));
  HistoryFilter filter{args.text("--topic"), args.integer("--partition"), args.broker("--broker")};
  if (const auto span = args.duration("--since")) {
    filter.since = std::max(wall_clock_now() - *span, WallTime{});
  }
  return filter;
}

std::string history_text(const std::vector<HistoryEvent>& events) {
  std::vector<std::vector<std::string>> rows{{"TIME", "WHAT", "CHANGE", "WHY"}};
  for (const HistoryEvent& event : events) {
    rows.push_back({format_local_timestamp(event.time), event_subject(event), event_change(event),
                    event_reason(event)});
  }
  return format_table(rows);
}

Json history_json(const std::vector<HistoryEvent>& events) {
  Json document = Json::object();
  Json& entries = document["events"] = Json::array();
  for (const HistoryEvent& event : events) entries.push_back(event_json(event));
  return document;
}

}  // namespace regent
