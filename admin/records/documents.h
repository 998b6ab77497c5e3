#pragma once

// The JSON that a command prints and its route replies with. Each has its schema in schemas/.

#include <nlohmann/json_fwd.hpp>

#include "admin/records/offset_reset.h"
#include "admin/records/records_backend.h"

namespace regent {

using Json = nlohmann::ordered_json;

struct TopicsDocument {
  std::vector<TopicLeaders> topics;
  BrokerList live_brokers;
  REGENT_FIELDS(topics, live_brokers)
};

struct OffsetsDocument {
  struct Partition {
    std::string topic;
    PartitionIndex partition = 0;
    std::optional<Offset> offset;
    std::optional<Error> error;
    REGENT_FIELDS(topic, partition, offset, error)
  };
  std::vector<Partition> partitions;
  std::vector<Error> gaps;
  REGENT_FIELDS(partitions, gaps)
};
OffsetsDocument offsets_document(const FoundOffsets& found);

/// `starts` is empty until the deletion has been sent.
Json record_deletion_json(const RecordDeletions& deletions, const UnreadRecords& unread,
                          const Answers<TopicPartition, Offset>& starts, bool dry_run);

struct LogDirsDocument {
  struct Broker {
    BrokerId id{};
    std::optional<std::vector<DirectoryContents>> directories;
    std::optional<Error> error;
    REGENT_FIELDS(id, directories, error)
  };
  std::vector<Broker> brokers;
  std::vector<Error> gaps;
  REGENT_FIELDS(brokers, gaps)
};
LogDirsDocument log_dirs_document(const Answers<BrokerId, std::vector<DirectoryContents>>& answers,
                                  const BrokerList& live);

Json group_listing_json(const GroupListing& listing);

/// Why the lag of these groups is not wholly known.
std::vector<Error> lag_gaps(const std::vector<DescribedGroup>& groups);
Json described_groups_json(const std::vector<DescribedGroup>& groups,
                           const std::vector<Error>& gaps);

struct GroupOffsetsDocument {
  struct Partition {
    std::string topic;
    PartitionIndex partition = 0;
    std::optional<Offset> committed;
    std::optional<LeaderEpoch> leader_epoch;
    std::optional<std::int64_t> share_lag;
    std::optional<Error> error;
    REGENT_FIELDS(topic, partition, committed, leader_epoch, share_lag, error)
  };
  struct Group {
    std::string name;
    std::optional<std::vector<Partition>> partitions;
    std::optional<Error> error;
    REGENT_FIELDS(name, partitions, error)
  };
  std::string action = "offsets";
  std::vector<Group> groups;
  std::vector<Error> gaps;
  REGENT_FIELDS(action, groups, gaps)
};
GroupOffsetsDocument group_offsets_document(const Answers<std::string, GroupPosition>& positions);

Json resets_json(const GroupResets& resets, bool dry_run);
Json deleted_groups_json(const std::map<std::string, Status>& outcomes, bool dry_run);
/// `before` has the offsets as they were, where that is known.
Json deleted_offsets_json(const std::string& group, const PartitionOutcomes& outcomes,
                          const GroupOffsets& before, bool dry_run);

Json transaction_list_json(TransactionList list);
Json described_transaction_json(const TransactionRecord& record);

struct ProducersDocument {
  struct Producer {
    std::int64_t producer_id = -1;
    std::int32_t producer_epoch = -1;
    std::int32_t coordinator_epoch = -1;
    std::int32_t last_sequence = -1;
    std::optional<WallTime> last_write;
    std::optional<Offset> start_offset;
    REGENT_FIELDS(producer_id, producer_epoch, coordinator_epoch, last_sequence, last_write,
                  start_offset)
  };
  std::string action = "describe-producers";
  std::vector<Producer> producers;
  REGENT_FIELDS(action, producers)
};
ProducersDocument producers_document(const std::vector<ActiveProducer>& producers);

struct OpenTransactionsDocument {
  struct Unsearched {
    std::string topic;
    PartitionIndex partition = 0;
    Error error;
    REGENT_FIELDS(topic, partition, error)
  };
  std::string action = "open";
  std::vector<OpenTransaction> open;
  std::vector<Unsearched> unsearched;
  std::vector<Error> gaps;
  REGENT_FIELDS(action, open, unsearched, gaps)
};
OpenTransactionsDocument open_transactions_document(OpenTransactions open);

Json abort_json(const OpenTransaction& planned, bool dry_run);
Json termination_json(const TransactionRecord& record, bool dry_run);

}  // namespace regent
