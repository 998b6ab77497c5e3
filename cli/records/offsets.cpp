#include <re2/re2.h>

#include <algorithm>
#include <limits>

#include "admin/records/log_offsets.h"
#include "admin/records/topic_directory.h"
#include "cli/framework/connection.h"
#include "cli/framework/units.h"
#include "cli/records/records.h"
#include "cli/topics/pattern.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

namespace offset_flags {
constexpr TextFlag partitions{"--partitions", "0,1", "Only these partitions"};
constexpr TextFlag topic_partitions{
    "--topic-partitions", "a:1,b:0-3,c",
    "In place of the two above; a range leaves out its upper bound"};
constexpr Toggle exclude_internal_topics{"--exclude-internal-topics",
                                         "Leave out __consumer_offsets and its like"};
constexpr TextFlag time{
    "--time", "WHEN",
    "latest (the default), earliest, max-timestamp, or the first record from a time "
    "on: 2025-01-31T09:14:02Z, or milliseconds since 1970"};
}  // namespace offset_flags

/// The partitions that the flags select.
class PartitionSelection {
 public:
  /// From --topic-partitions, or --topic and --partitions, and --exclude-internal-topics.
  static Result<PartitionSelection> parse(const Arguments& args);

  bool matches(const TopicPartition& partition) const;
  /// The topics that are spelt out with no pattern, so that a misspelt one can be noticed.
  std::vector<std::string> named_topics() const;

 private:
  struct Rule {
    TopicPattern topics;
    std::int64_t first = 0;
    std::int64_t end = std::numeric_limits<std::int64_t>::max();  ///< Not included.
  };

  static Result<Rule> parse_rule(std::string_view text);

  std::vector<Rule> rules_;
  bool exclude_internal_ = false;
};

Result<PartitionSelection::Rule> PartitionSelection::parse_rule(std::string_view text) {
  static const re2::RE2 form(R"(([^:]*)(?::(\d{0,10})(-?)(\d{0,10}))?)");
  std::string topics, first, dash, end;
  if (!re2::RE2::FullMatch(std::string(trim(text)), form, &topics, &first, &dash, &end) ||
      (dash.empty() && !end.empty())) {
    return fail(ErrorCode::invalid_usage,
                "--topic-partitions: '{}' is not TOPIC, TOPIC:N or TOPIC:FIRST-END",
                printable(text));
  }
  REGENT_ASSIGN(pattern, TopicPattern::parse(topics.empty() ? ".*" : topics));
  Rule rule{pattern, parse_integer(first).value_or(0)};
  rule.end =
      dash.empty() && !first.empty() ? rule.first + 1 : parse_integer(end).value_or(rule.end);
  return rule;
}

Result<PartitionSelection> PartitionSelection::parse(const Arguments& args) {
  REGENT_TRY(
      args.excludes(offset_flags::topic_partitions, {flags::topic, offset_flags::partitions}));
  PartitionSelection filter;
  filter.exclude_internal_ = args.has(offset_flags::exclude_internal_topics);
  if (const auto rules = args[offset_flags::topic_partitions]) {
    for (const std::string_view text : split(*rules, ',')) {
      if (trim(text).empty()) continue;
      REGENT_ASSIGN(rule, parse_rule(text));
      filter.rules_.push_back(std::move(rule));
    }
    return filter;
  }
  REGENT_ASSIGN(pattern, TopicPattern::parse(args[flags::topic].value_or(".*")));
  if (const auto listed = args[offset_flags::partitions]) {
    REGENT_ASSIGN(numbers, parse_partition_numbers("--partitions", *listed));
    for (const std::int64_t number : numbers)
      filter.rules_.push_back({pattern, number, number + 1});
  } else {
    filter.rules_.push_back({pattern});
  }
  return filter;
}

bool PartitionSelection::matches(const TopicPartition& partition) const {
  if (exclude_internal_ && is_internal_topic(partition.topic)) return false;
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return rule.first <= partition.partition && partition.partition < rule.end &&
           rule.topics.matches(partition.topic);
  });
}

std::vector<std::string> PartitionSelection::named_topics() const {
  std::vector<std::string> names;
  for (const Rule& rule : rules_) {
    if (const auto name = rule.topics.only_topic()) names.push_back(*name);
  }
  return names;
}

using FoundOffsets = Answers<TopicPartition, std::optional<Offset>>;

// These three concern Kafka's tiered storage.
constexpr std::int64_t earliest_local_timestamp = -4;
constexpr std::int64_t latest_tiered_timestamp = -5;
constexpr std::int64_t earliest_pending_upload_timestamp = -6;

Result<std::int64_t> given_timestamp(const Arguments& args) {
  static const std::map<std::string, std::int64_t> named = {
      {"latest", wire::latest_timestamp},
      {"earliest", wire::earliest_timestamp},
      {"max-timestamp", wire::max_timestamp},
      {"earliest-local", earliest_local_timestamp},
      {"latest-tiered", latest_tiered_timestamp},
      {"earliest-pending-upload", earliest_pending_upload_timestamp}};
  const std::string text = args[offset_flags::time].value_or("latest");
  if (named.contains(text)) return named.at(text);
  if (const auto number = parse_integer(text); number >= earliest_pending_upload_timestamp) {
    return *number;
  }
  if (const auto time = parse_date_time(text)) {
    return std::max<std::int64_t>(time->time_since_epoch().count(), 0);
  }
  return fail(ErrorCode::invalid_usage,
              "--time: '{}' is not latest, earliest, max-timestamp, milliseconds since 1970, or a "
              "time such as 2025-01-31T09:14:02Z",
              printable(text));
}

Result<std::set<TopicPartition>> matching_partitions(Context& context, KafkaClient& client,
                                                     const PartitionSelection& filter) {
  REGENT_ASSIGN(directory, TopicDirectory::read(client));
  for (const std::string& topic : filter.named_topics()) {
    const auto partitions = directory.partitions_of(topic);
    if (partitions) continue;
    REGENT_TRY(context.guard(with_topic_suggestion(client, topic, partitions.error())));
  }
  std::set<TopicPartition> matching;
  for (const std::string& topic : directory.topics()) {
    REGENT_ASSIGN(partitions, directory.partitions_of(topic));
    for (const TopicPartition& partition : partitions) {
      if (filter.matches(partition)) matching.insert(partition);
    }
  }
  if (!matching.empty()) return matching;
  return fail(ErrorCode::unknown_partition,
              "Could not match any topic-partitions with the specified filters");
}

Result<FoundOffsets> offsets_at(Context& context, const RetryingClient& kafka,
                                const std::set<TopicPartition>& partitions,
                                std::int64_t timestamp) {
  if (timestamp > earliest_local_timestamp) return find_offsets(kafka, partitions, timestamp);
  REGENT_ASSIGN(backend, context.backend());
  if (backend->identity().kind == ClusterKind::apache_kafka) {
    return fail(ErrorCode::unsupported, "the tools cannot ask Apache Kafka about tiered storage");
  }
  // On Regent all of a log is local.
  FoundOffsets found = find_offsets(kafka, partitions, wire::earliest_timestamp);
  for (auto& [partition, offset] : found) {
    if (offset && timestamp != earliest_local_timestamp) offset->reset();
  }
  return found;
}

void print_offset_lines(Context& context, const FoundOffsets& found, PartitionOrder order) {
  std::vector<std::pair<std::string, std::string>> lines;
  std::vector<std::string> without;
  for (const auto& [partition, offset] : found) {
    if (offset && *offset) {
      lines.emplace_back(to_string(partition),
                         fmt::format("{}:{}:{}\n", partition.topic, partition.partition, **offset));
    } else if (offset) {
      without.push_back(to_string(partition));
    }
  }
  if (order == PartitionOrder::as_text) std::ranges::sort(lines);
  std::string text;
  for (const auto& [name, line] : lines) text += line;
  context.write(text);
  if (!without.empty()) context.explain("There is no such record in {}.", join_some(without));
}

Json offsets_json(const FoundOffsets& found) {
  Json partitions = Json::array();
  for (const auto& [partition, offset] : found) {
    Json entry = as_json(partition);
    entry["offset"] = offset ? as_json(*offset) : Json();
    entry["error"] = offset ? Json() : as_json(offset.error());
    partitions.push_back(std::move(entry));
  }
  return partitions;
}

}  // namespace

Result<ExitCode> run_offsets(Context& context, PartitionOrder order) {
  REGENT_ASSIGN(filter, PartitionSelection::parse(context.args()));
  REGENT_ASSIGN(timestamp, given_timestamp(context.args()));
  REGENT_ASSIGN(kafka, kafka_of(context));
  REGENT_ASSIGN(partitions, matching_partitions(context, kafka.client, filter));
  REGENT_ASSIGN(found, offsets_at(context, kafka, partitions, timestamp));
  const std::vector<Error> gaps = by_cause(failures_in(found));
  print_offset_lines(context, found, order);
  if (context.json()) {
    context.print_json({{"partitions", offsets_json(found)}, {"gaps", as_json(gaps)}});
  }
  return context.report_gaps(gaps);
}

Command offsets_command() {
  using namespace offset_flags;
  return {
      .name = "offsets",
      .summary = "Show partitions' first or last offsets, or those at a time",
      .description =
          "It prints TOPIC:PARTITION:OFFSET. Partitions that cannot be read are named on stderr,\n"
          "with exit code 4.",
      .common = {.cluster = true},
      .flags = {flags::topic.with_help("A name, a list or a regular expression (default: all)",
                                       "NAME"),
                partitions, topic_partitions, exclude_internal_topics, time},
      .examples = {"regent offsets --topic orders", "regent offsets --topic orders --time earliest",
                   "regent offsets --topic-partitions orders:0-3 --time 2025-01-31T09:00:00+01:00"},
      .run = [](Context& context) { return run_offsets(context, PartitionOrder::by_number); }};
}

}  // namespace regent
