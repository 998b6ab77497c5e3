#pragma once

#include "admin/records/group_changes.h"
#include "admin/records/group_lag.h"
#include "admin/records/log_directories.h"
#include "admin/records/open_transactions.h"
#include "admin/records/record_deletion.h"
#include "admin/records/topic_directory.h"
#include "admin/records/transaction_abort.h"
#include "admin/records/transactions.h"

namespace regent {

struct GroupQuery {
  GroupScope scope = GroupScope::readers;
  bool checks_hidden = false;  ///< Also fill in GroupListing::hidden.
  bool retries = true;         ///< Without it, brokers that fail are asked only once.
};

/// How much is read of a group. Each includes those before it.
enum class GroupDetail { members, lag, lag_time };

struct DescribedGroup {
  ConsumerGroup group;
  std::optional<Result<GroupLag>> lag;  ///< None unless it was asked for.
};

/// The throttle on each broker's moves between its log directories. None is no throttle when
/// writing, and a value that the broker hides when reading.
using LogDirThrottles = std::map<BrokerId, std::optional<std::string>>;

/// Whether a broker that gives this error for its configs is left out of LogDirThrottles.
inline bool keeps_throttle_unknown(const Error& error) {
  return error.code == ErrorCode::broker_down || error.code == ErrorCode::not_authorized;
}

/// A cluster's offsets, log directories, groups and transactions, through its Kafka ports or an
/// admin API. Backend::records() gives one. Calls block, each within a bound. For one thread.
///
/// Where a method says no more, its contract is that of the function in this folder that does its
/// work on the Kafka ports.
class RecordsBackend {
 public:
  virtual ~RecordsBackend() = default;

  /// These topics, or all of them.
  virtual Result<TopicDirectory> topics(const std::optional<std::set<std::string>>& names) = 0;
  virtual FoundOffsets offsets(const std::set<TopicPartition>& partitions,
                               std::int64_t timestamp) = 0;
  /// Gives each partition's new start offset.
  virtual Answers<TopicPartition, Offset> delete_records(const RecordDeletions& deletions) = 0;

  virtual Answers<BrokerId, std::vector<DirectoryContents>> log_directories(
      const std::set<BrokerId>& brokers, const std::set<std::string>& only_topics) = 0;
  /// A broker that does not have a replica yet remembers where to make it.
  virtual Status move_replicas(const std::vector<ReplicaPlacement>& orders) = 0;
  /// Has an entry for each of these brokers that answers and has a throttle of its own.
  virtual Result<LogDirThrottles> log_dir_throttles(const BrokerList& brokers) = 0;
  virtual Status set_log_dir_throttles(const LogDirThrottles& throttles) = 0;

  virtual Result<GroupListing> list_groups(const GroupQuery& query) = 0;
  virtual Answers<std::string, DescribedGroup> describe_groups(const GroupNames& groups,
                                                               GroupDetail detail) = 0;
  virtual Answers<std::string, GroupPosition> group_positions(const GroupKinds& groups) = 0;
  virtual Status commit_offsets(const std::string& group, GroupKind kind,
                                const std::map<TopicPartition, Offset>& wanted) = 0;
  virtual Result<PartitionOutcomes> delete_offsets(const std::string& group, GroupKind kind,
                                                   const std::set<TopicPartition>& partitions) = 0;
  virtual std::map<std::string, Status> delete_groups(const GroupNames& groups) = 0;

  // These fail as `unsupported` on brokers that cannot describe transactions.

  /// It fails if no broker answers.
  virtual Result<TransactionList> list_transactions(const TransactionFilter& filter) = 0;
  virtual Result<TransactionRecord> describe_transaction(const std::string& id) = 0;
  virtual Result<std::vector<ActiveProducer>> producers(const TopicPartition& partition,
                                                        std::optional<BrokerId> replica) = 0;
  virtual Result<OpenTransactions> open_transactions(const std::set<TopicPartition>& partitions,
                                                     std::optional<BrokerId> replica) = 0;
  virtual Result<OpenTransaction> plan_abort(const AbortTarget& target) = 0;
  virtual Status abort_hanging(const OpenTransaction& planned) = 0;
  virtual Status fence_producer(const std::string& id) = 0;
};

/// describe_groups() for one group, without its lag.
inline Result<ConsumerGroup> describe_group(RecordsBackend& records, const std::string& name) {
  REGENT_ASSIGN(described, records.describe_groups({name}, GroupDetail::members).at(name));
  return std::move(described.group);
}

}  // namespace regent
