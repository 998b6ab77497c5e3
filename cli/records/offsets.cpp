#include <re2/re2.h>

#include <algorithm>
#include <limits>

#include "admin/records/documents.h"
#include "admin/records/offset_times.h"
#include "cli/framework/connection.h"
#include "cli/framework/units.h"
#include "cli/records/records.h"
#include "cli/topics/pattern.h"
#include "cluster/base/json.h"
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

struct PartitionRange {
  TopicPattern topics;
  std::int64_t first = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();  ///< Not included.

  bool holds(const TopicPartition& name) const {
    return first <= name.partition && name.partition < end && topics.matches(name.topic);
  }
};

Result<PartitionRange> parse_range(std::string_view text) {
  static const re2::RE2 form(R"(([^:]*)(?::(\d{0,10})(-?)(\d{0,10}))?)");
  std::string topics, first, dash, end;
  if (!re2::RE2::FullMatch(std::string(trim(text)), form, &topics, &first, &dash, &end) ||
      (dash.empty() && !end.empty())) {
    return usage_error("--topic-partitions: '{}' is not TOPIC, TOPIC:N or TOPIC:FIRST-END",
                       printable(text));
  }
  REGENT_ASSIGN(pattern, TopicPattern::parse(topics.empty() ? ".*" : topics));
  PartitionRange range{pattern, parse_integer(first).value_or(0)};
  range.end =
      dash.empty() && !first.empty() ? range.first + 1 : parse_integer(end).value_or(range.end);
  return range;
}

Result<std::vector<PartitionRange>> given_ranges(const Arguments& args) {
  using namespace offset_flags;
  REGENT_TRY(args.excludes(topic_partitions, {flags::topic, partitions}));
  std::vector<PartitionRange> ranges;
  if (const auto listed = args[topic_partitions]) {
    for (const std::string_view text : split(*listed, ',')) {
      if (trim(text).empty()) continue;
      REGENT_ASSIGN(range, parse_range(text));
      ranges.push_back(std::move(range));
    }
    return ranges;
  }
  REGENT_ASSIGN(pattern, TopicPattern::parse(args[flags::topic].value_or(".*")));
  if (!args.has(partitions)) return std::vector{PartitionRange{pattern}};
  REGENT_ASSIGN(numbers, parse_partition_numbers(partitions.name, *args[partitions]));
  for (const std::int64_t number : numbers) ranges.push_back({pattern, number, number + 1});
  return ranges;
}

Result<std::int64_t> given_timestamp(const Arguments& args) {
  const std::string text = args[offset_flags::time].value_or("latest");
  if (const auto timestamp = offset_timestamp_of(text)) return *timestamp;
  if (const auto time = parse_date_time(text)) {
    return std::max<std::int64_t>(time->time_since_epoch().count(), 0);
  }
  return usage_error(
      "--time: '{}' is not latest, earliest, max-timestamp, milliseconds since 1970, or a "
      "time such as 2025-01-31T09:14:02Z",
      printable(text));
}

Result<std::set<TopicPartition>> matching_partitions(Context& context, RecordsBackend& records,
                                                     const std::vector<PartitionRange>& ranges) {
  REGENT_ASSIGN(directory, records.topics(std::nullopt));
  for (const PartitionRange& range : ranges) {
    // A name without a pattern that matches nothing is probably misspelt.
    const std::optional<std::string> topic = range.topics.only_topic();
    if (!topic) continue;
    const auto known = directory.partitions_of(*topic);
    if (!known) REGENT_TRY(context.guard(with_topic_suggestion(records, *topic, known.error())));
  }
  const bool skips_internal = context.has(offset_flags::exclude_internal_topics);
  std::set<TopicPartition> matching;
  for (const std::string& topic : directory.topics()) {
    REGENT_ASSIGN(partitions, directory.partitions_of(topic));
    if (skips_internal && is_internal_topic(topic)) continue;
    for (const TopicPartition& partition : partitions) {
      const auto holds_it = [&](const PartitionRange& range) { return range.holds(partition); };
      if (std::ranges::any_of(ranges, holds_it)) matching.insert(partition);
    }
  }
  if (!matching.empty()) return matching;
  return fail(ErrorCode::unknown_partition,
              "Could not match any topic-partitions with the specified filters");
}

Result<FoundOffsets> offsets_at(Context& context, RecordsBackend& records,
                                const std::set<TopicPartition>& partitions,
                                std::int64_t timestamp) {
  if (timestamp > earliest_local_timestamp) return records.offsets(partitions, timestamp);
  REGENT_ASSIGN(backend, context.backend());
  if (backend->identity().kind == ClusterKind::apache_kafka) {
    return fail(ErrorCode::unsupported, "the tools cannot ask Apache Kafka about tiered storage");
  }
  // On Regent all of a log is local.
  FoundOffsets found = records.offsets(partitions, wire::earliest_timestamp);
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

}  // namespace

Result<ExitCode> run_offsets(Context& context, PartitionOrder order) {
  REGENT_ASSIGN(ranges, given_ranges(context.args()));
  REGENT_ASSIGN(timestamp, given_timestamp(context.args()));
  REGENT_ASSIGN(access, records_of(context));
  RecordsBackend& records = *access;
  REGENT_ASSIGN(partitions, matching_partitions(context, records, ranges));
  REGENT_ASSIGN(found, offsets_at(context, records, partitions, timestamp));
  const OffsetsDocument document = offsets_document(found);
  print_offset_lines(context, found, order);
  if (context.json()) context.print_json(as_json(document));
  return context.report_gaps(document.gaps);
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
