#pragma once

#include "admin/records/retrying_client.h"
#include "cluster/wire/list_offsets.h"

namespace regent {

/// Each leader's whole answer about a time in milliseconds, or about a special timestamp.
Answers<TopicPartition, wire::ListOffsetsResponse::Partition> look_up_offsets(
    const RetryingClient& kafka, const std::set<TopicPartition>& partitions, std::int64_t timestamp,
    wire::IsolationLevel isolation = wire::IsolationLevel::read_uncommitted);

using FoundOffsets = Answers<TopicPartition, std::optional<Offset>>;

/// For each partition, the first offset at or after a time in milliseconds, or none if no record
/// is that late. `timestamp` may also be one of the special ones in wire/list_offsets.h.
FoundOffsets find_offsets(const RetryingClient& kafka, const std::set<TopicPartition>& partitions,
                          std::int64_t timestamp);

/// What a consumer can read of a partition: from `start` up to, but not including, `end`.
struct LogRange {
  Offset start = 0;
  Offset end = 0;

  Offset nearest_to(Offset offset) const { return std::clamp(offset, start, end); }
};

Answers<TopicPartition, LogRange> find_ranges(const RetryingClient& kafka,
                                              const std::set<TopicPartition>& partitions);
Answers<TopicPartition, LogRange> find_ranges(RecordsBackend& records,
                                              const std::set<TopicPartition>& partitions);

/// One error for each cause, which names the partitions: "orders-0, orders-1: no leader; ...".
std::vector<Error> by_cause(const std::map<TopicPartition, Error>& failures);

/// Joins by_cause() into one error with the first one's code. `failures` must not be empty.
Error joined_by_cause(const std::map<TopicPartition, Error>& failures);

/// The errors in a map of Results or Statuses.
template <class Key, class Outcome>
std::map<Key, Error> failures_in(const std::map<Key, Outcome>& answers) {
  std::map<Key, Error> failures;
  for (const auto& [key, answer] : answers) {
    if (!answer) failures.emplace(key, answer.error());
  }
  return failures;
}

}  // namespace regent
