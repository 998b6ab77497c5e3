#include "admin/records/log_offsets.h"

#include <functional>

#include "admin/records/records_backend.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

using OffsetFinder = std::function<FoundOffsets(const std::set<TopicPartition>&, std::int64_t)>;

Answers<TopicPartition, LogRange> ranges_found_by(const OffsetFinder& find,
                                                  const std::set<TopicPartition>& partitions) {
  // The start is read first, so that it cannot have passed the end.
  const auto starts = find(partitions, wire::earliest_timestamp);
  Answers<TopicPartition, LogRange> ranges;
  std::set<TopicPartition> answering;
  for (const auto& [partition, start] : starts) {
    if (start) {
      answering.insert(partition);
    } else {
      ranges.emplace(partition, start.error());
    }
  }
  for (const auto& [partition, end] : find(answering, wire::latest_timestamp)) {
    const std::optional<Offset> start = *starts.at(partition);
    if (end && *end && start) {
      ranges.emplace(partition, LogRange{std::min(*start, **end), **end});
    } else {
      ranges.emplace(partition,
                     end ? fail(ErrorCode::failed, "its leader gave none") : end.error());
    }
  }
  return ranges;
}

}  // namespace

Answers<TopicPartition, wire::ListOffsetsResponse::Partition> look_up_offsets(
    const RetryingClient& kafka, const std::set<TopicPartition>& partitions, std::int64_t timestamp,
    wire::IsolationLevel isolation) {
  using Request = wire::ListOffsetsRequest;
  constexpr wire::Version knows_max_timestamp = 7;
  AskOptions options;
  if (timestamp == wire::max_timestamp) options.least_version = knows_max_timestamp;
  Tally<TopicPartition, Request::Response::Partition> tally(partitions, kafka.retry_time);
  while (tally.next_round()) {
    ask_leaders<Request>(
        kafka.client, tally, options,
        [&](Request& request, const TopicPartition& partition) {
          request.isolation_level = isolation;
          add_by_topic(request.topics, partition.topic,
                       Request::Partition{.index = partition.partition, .timestamp = timestamp});
        },
        [&](const TopicPartition& partition, const Request::Response::Partition& answer) {
          tally.answered(partition, answer.error, "read the offset", answer);
        });
  }
  return tally.take();
}

FoundOffsets find_offsets(const RetryingClient& kafka, const std::set<TopicPartition>& partitions,
                          std::int64_t timestamp) {
  FoundOffsets offsets;
  for (const auto& [partition, answer] : look_up_offsets(kafka, partitions, timestamp)) {
    if (answer) {
      offsets.emplace(partition, answer->offset < 0 ? std::nullopt : std::optional(answer->offset));
    } else {
      offsets.emplace(partition, answer.error());
    }
  }
  return offsets;
}

Answers<TopicPartition, LogRange> find_ranges(const RetryingClient& kafka,
                                              const std::set<TopicPartition>& partitions) {
  return ranges_found_by(std::bind_front(find_offsets, std::cref(kafka)), partitions);
}

Answers<TopicPartition, LogRange> find_ranges(RecordsBackend& records,
                                              const std::set<TopicPartition>& partitions) {
  return ranges_found_by(std::bind_front(&RecordsBackend::offsets, &records), partitions);
}

std::vector<Error> by_cause(const std::map<TopicPartition, Error>& failures) {
  std::map<std::pair<std::string, ErrorCode>, std::vector<std::string>> affected;
  for (const auto& [partition, error] : failures) {
    affected[{error.message, error.code}].push_back(printable(to_string(partition)));
  }
  std::vector<Error> errors;
  errors.reserve(affected.size());
  for (const auto& [cause, names] : affected) {
    errors.push_back(fail(cause.second, "{}: {}", join_some(names), cause.first));
  }
  return errors;
}

Error joined_by_cause(const std::map<TopicPartition, Error>& failures) {
  const std::vector<Error> causes = by_cause(failures);
  Error joined = causes.at(0);
  for (std::size_t at = 1; at < causes.size(); ++at) joined.message += "\n" + causes[at].message;
  return joined;
}

}  // namespace regent
