#pragma once

// What the admin API's routes for offsets, log directories, groups and transactions take. Their
// replies are in documents.h, and schemas/openapi.json describes both.
//
// A list that is left out stands for all. With `partial`, what does not exist or cannot be done is
// reported item by item, and does not refuse the whole request.

#include "admin/records/records_backend.h"

namespace regent {

/// The query parameter for RecordsOptions::retry_time, which each of these routes takes.
inline constexpr std::string_view retry_parameter = "retry_ms";
/// A longer retry would keep one of the server's few connections from other callers.
inline constexpr Duration longest_served_retry = 10s;

using OptionalNames = std::optional<std::vector<std::string>>;
using OptionalPartitions = std::optional<std::vector<TopicPartition>>;

struct PartitionOffset {
  std::string topic;
  PartitionIndex partition = 0;
  Offset offset = 0;
  REGENT_FIELDS(topic, partition, offset)
};

struct ListTopicsQuery {
  static constexpr std::string_view path = "/v1/topics";
  OptionalNames topics;
  bool partial = false;
  REGENT_FIELDS(topics, partial)
};

struct OffsetsQuery {
  static constexpr std::string_view path = "/v1/offsets";
  OptionalNames topics;
  OptionalPartitions partitions;
  std::string time = "latest";
  bool partial = false;
  REGENT_FIELDS(topics, partitions, time, partial)
};

/// The file of kafka-delete-records.sh is one of these.
struct DeleteRecordsChange {
  static constexpr std::string_view path = "/v1/records/delete";
  std::vector<PartitionOffset> partitions;
  std::int32_t version = 1;
  bool dry_run = false;
  REGENT_FIELDS(partitions, version, dry_run)
};

struct LogDirsQuery {
  static constexpr std::string_view path = "/v1/log-dirs";
  std::optional<BrokerList> brokers;
  OptionalNames topics;
  bool partial = false;
  REGENT_FIELDS(brokers, topics, partial)
};

struct MoveReplicasChange {
  static constexpr std::string_view path = "/v1/log-dirs/move";
  std::vector<ReplicaPlacement> replicas;
  bool additional = false;  ///< It may turn a move towards another directory.
  bool dry_run = false;
  REGENT_FIELDS(replicas, additional, dry_run)
};

struct ListGroupsQuery {
  static constexpr std::string_view path = "/v1/groups";
  GroupScope scope = GroupScope::readers;
  REGENT_FIELDS(scope)
};

struct DescribeGroupsQuery {
  static constexpr std::string_view path = "/v1/groups/describe";
  OptionalNames groups;
  bool lag = true;
  bool lag_time = true;
  bool partial = false;
  REGENT_FIELDS(groups, lag, lag_time, partial)
};

struct GroupOffsetsQuery {
  static constexpr std::string_view path = "/v1/groups/offsets";
  OptionalNames groups;
  std::optional<GroupKind> type;  ///< The kind of all of `groups`, which are then not looked up.
  REGENT_FIELDS(groups, type)
};

REGENT_ENUM(ResetPlace, earliest, latest, current)

/// It has exactly one destination, from `to` to `offsets`.
struct ResetOffsetsChange {
  static constexpr std::string_view path = "/v1/groups/reset-offsets";
  std::string group;
  OptionalNames topics;
  OptionalPartitions partitions;
  bool all_topics = false;
  std::optional<ResetPlace> to;
  std::optional<Offset> to_offset;
  std::optional<std::int64_t> shift_by;
  std::optional<WallTime> to_datetime;
  std::optional<Duration> by_duration_ms;
  std::optional<std::vector<PartitionOffset>> offsets;
  bool exact = false;             ///< `offsets` are committed even if they lie outside the log.
  std::optional<GroupKind> type;  ///< The kind whose requests are sent, if not the group's own.
  bool dry_run = false;
  REGENT_FIELDS(group, topics, partitions, all_topics, to, to_offset, shift_by, to_datetime,
                by_duration_ms, offsets, exact, type, dry_run)
};

struct DeleteGroupsChange {
  static constexpr std::string_view path = "/v1/groups/delete";
  std::vector<std::string> groups;
  bool partial = false;
  bool dry_run = false;
  REGENT_FIELDS(groups, partial, dry_run)
};

struct DeleteOffsetsChange {
  static constexpr std::string_view path = "/v1/groups/delete-offsets";
  std::string group;
  OptionalNames topics;
  OptionalPartitions partitions;
  bool partial = false;  ///< The checks are left to the coordinator, which refuses a share group.
  bool dry_run = false;
  REGENT_FIELDS(group, topics, partitions, partial, dry_run)
};

struct ListTransactionsQuery : TransactionFilter {
  static constexpr std::string_view path = "/v1/transactions";
};

struct DescribeTransactionQuery {
  static constexpr std::string_view path = "/v1/transactions/describe";
  std::string transactional_id;
  REGENT_FIELDS(transactional_id)
};

struct ProducersQuery {
  static constexpr std::string_view path = "/v1/producers";
  std::string topic;
  PartitionIndex partition = 0;
  std::optional<BrokerId> broker;
  REGENT_FIELDS(topic, partition, broker)
};

struct OpenTransactionsQuery {
  static constexpr std::string_view path = "/v1/transactions/open";
  OptionalNames topics;
  OptionalPartitions partitions;
  std::optional<BrokerId> broker;
  bool partial = false;
  REGENT_FIELDS(topics, partitions, broker, partial)
};

struct AbortTransactionChange {
  static constexpr std::string_view path = "/v1/transactions/abort";
  std::string topic;
  PartitionIndex partition = 0;
  std::optional<Offset> start_offset;
  std::optional<std::int64_t> producer_id;
  std::optional<std::int32_t> producer_epoch;
  bool may_fence = true;
  bool dry_run = false;
  REGENT_FIELDS(topic, partition, start_offset, producer_id, producer_epoch, may_fence, dry_run)
};

struct TerminateTransactionChange {
  static constexpr std::string_view path = "/v1/transactions/terminate";
  std::string transactional_id;
  bool dry_run = false;
  REGENT_FIELDS(transactional_id, dry_run)
};

}  // namespace regent
