#pragma once

// Listing and describing groups of every kind.

#include "admin/records/coordinators.h"

namespace regent {

/// Regent's brokers have only classic groups. Apache Kafka adds consumer (KIP-848), streams
/// (KIP-1071) and share groups (KIP-932), and a later release may add a kind that is unknown here.
REGENT_ENUM(GroupKind, classic, consumer, streams, share, unknown)

/// Parses Kafka's name for a group type, which must be in lower case.
GroupKind group_kind_of(std::string_view type);

struct ListedGroup {
  std::string name;
  std::optional<std::string> state;  ///< In Kafka's words. Old brokers do not say.
  std::optional<std::string> type;   ///< As `state`, but in lower case.
  REGENT_FIELDS(name, state, type)

  GroupKind kind() const { return type ? group_kind_of(*type) : GroupKind::classic; }
};

struct GroupListing {
  std::vector<ListedGroup> groups;  ///< By name.
  std::vector<Error> gaps;          ///< Why some may be missing.
  std::optional<Error> hidden;      ///< Why the cluster may be leaving some out without saying so.
  REGENT_FIELDS(groups, gaps, hidden)

  GroupNames names() const;
};

// clang-format off
REGENT_ENUM(GroupScope,
  consumers,  // what kafka-consumer-groups.sh lists: classic and consumer groups of consumers
  readers,    // also every newer kind, known or not
  all)        // also classic groups that only coordinate, such as Kafka Connect's workers
// clang-format on

Result<GroupListing> list_cluster_groups(const RetryingClient& kafka, GroupScope scope);

struct GroupMember {
  std::string id;
  std::optional<std::string> instance_id;
  std::string client_id;
  std::string host;
  std::vector<TopicPartition> assignment;  ///< Sorted. In a streams group, of its active tasks.
  // Not in the classic protocol.
  std::optional<std::int32_t> epoch;
  std::vector<TopicPartition> target;
  std::optional<bool> upgraded;
  REGENT_FIELDS(id, instance_id, client_id, host, assignment, epoch, target, upgraded)
};

struct ConsumerGroup {
  std::string name;
  std::string state;
  std::string type;
  std::string assignor;  ///< Empty for a streams group, and a classic one that is not stable.
  BrokerId coordinator{};
  Endpoint coordinator_address;
  std::vector<GroupMember> members;  ///< By id.
  std::set<std::string> subscribed_topics;
  // Not in the classic protocol.
  std::optional<std::int32_t> epoch;
  std::optional<std::int32_t> target_epoch;
  REGENT_FIELDS(name, state, type, assignor, coordinator, coordinator_address, members, epoch,
                target_epoch)

  GroupKind kind() const { return group_kind_of(type); }
  bool is_active() const { return state != "Empty"; }
};

/// A group that does not exist is unknown_group. One that exists, but is of a kind that cannot be
/// described, is `unsupported`.
Answers<std::string, ConsumerGroup> describe_consumer_groups(const RetryingClient& kafka,
                                                             const GroupNames& groups);

/// Adds the group that was probably meant to an unknown_group error. Others pass unchanged.
Error with_group_suggestion(RecordsBackend& records, const std::string& group, Error error);

}  // namespace regent
