#include "admin/records/log_offsets.h"
#include "admin/records/topic_directory.h"
#include "cli/records/actions.h"
#include "cli/records/partition_selection.h"
#include "cli/records/session.h"
#include "cli/records/times.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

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
  const std::string text = args.text("--time").value_or("latest");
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

void print_offset_lines(Context& context, const FoundOffsets& found) {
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
  // Kafka puts 10 before 2.
  if (context.is_twin()) std::ranges::sort(lines);
  std::string text;
  for (const auto& [name, line] : lines) text += line;
  context.write(text);
  if (!without.empty() && !context.is_twin()) {
    context.note("There is no such record in {}.", join_some(without));
  }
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

Result<ExitCode> show_offsets(Context& context) {
  REGENT_ASSIGN(filter, PartitionSelection::parse(context.args()));
  REGENT_ASSIGN(timestamp, given_timestamp(context.args()));
  REGENT_ASSIGN(kafka, kafka_of(context));
  REGENT_ASSIGN(partitions, matching_partitions(context, kafka.client, filter));
  REGENT_ASSIGN(found, offsets_at(context, kafka, partitions, timestamp));
  const std::vector<Error> gaps = by_cause(failures_in(found));
  print_offset_lines(context, found);
  if (context.json()) {
    context.print_json({{"partitions", offsets_json(found)}, {"gaps", as_json(gaps)}});
  }
  const ExitCode code = report_gaps(context, gaps);
  return context.is_twin() ? ExitCode::ok : code;
}

}  // namespace regent
