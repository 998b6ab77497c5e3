#pragma once

#include <variant>

#include "cluster/model/metadata.h"

namespace regent {

struct BrokerRemoval {
  BrokerId id{};
  REGENT_FIELDS(id)
};

/// Creates a topic, or sets its overrides and appends partitions.
struct TopicUpdate {
  std::string name;
  TopicId id;
  Overrides overrides;
  std::int32_t partition_count = 0;   ///< Includes the added partitions.
  std::vector<PartitionState> added;  ///< Appended after the existing partitions.
  REGENT_FIELDS(name, id, overrides, partition_count, added)
};

struct TopicRemoval {
  std::string name;
  TopicId id;
  std::int32_t partition_count = 0;
  REGENT_FIELDS(name, id, partition_count)
};

struct PartitionUpdate {
  TopicPartition partition;
  PartitionState state;
  REGENT_FIELDS(partition, state)
};

struct JobUpdate {
  JobRecord record;
  std::int32_t move_count = 0;
  std::vector<Move> moves;  ///< Only in the update that creates the job.
  REGENT_FIELDS(record, move_count, moves)
};

struct JobRemoval {
  JobId id{};
  std::int32_t move_count = 0;
  REGENT_FIELDS(id, move_count)
};

/// Drops a deleted topic's record, once no broker can hold its logs or it has been undeleted.
struct DeletionForgotten {
  TopicId id;
  std::int32_t partition_count = 0;
  REGENT_FIELDS(id, partition_count)
};

struct AclRemoval {
  Acl acl;
  REGENT_FIELDS(acl)
};

struct CredentialRemoval {
  CredentialId id;
  REGENT_FIELDS(id)
};

/// The unit that is committed and sent to brokers. Only append alternatives.
/// A Quota without values removes its entity.
using Change = std::variant<ClusterRecord, BrokerRecord, BrokerRemoval, TopicUpdate, TopicRemoval,
                            PartitionUpdate, JobUpdate, JobRemoval, DeletedTopic, DeletionForgotten,
                            Acl, AclRemoval, CredentialRecord, CredentialRemoval, Quota>;

void apply(Metadata& metadata, const Change& change);

/// The changes that build `metadata` from nothing.
std::vector<Change> as_changes(const Metadata& metadata);

}  // namespace regent
