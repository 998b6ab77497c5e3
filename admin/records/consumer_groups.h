#pragma once

// Reading consumer groups, of the classic protocol and of Apache Kafka's newer one (KIP-848).

#include "admin/records/coordinators.h"

namespace regent {

struct ListedGroup {
  std::string name;
  std::optional<std::string> state;  ///< In Kafka's words. Old brokers do not say.
  std::optional<std::string> type;   ///< "classic" or "consumer"
  REGENT_FIELDS(name, state, type)
};

struct GroupListing {
  std::vector<ListedGroup> groups;  ///< By name.
  std::vector<Error> gaps;          ///< Why some may be missing.

  GroupNames names() const;
};

/// Leaves out groups that are not consumers', such as Kafka Connect's.
Result<GroupListing> list_consumer_groups(const Inquiry& inquiry);

struct GroupMember {
  std::string id;
  std::optional<std::string> instance_id;
  std::string client_id;
  std::string host;
  std::vector<TopicPartition> assignment;  ///< Sorted.
  // Only in the newer protocol.
  std::optional<std::int32_t> epoch;
  std::vector<TopicPartition> target;
  std::optional<bool> upgraded;
  REGENT_FIELDS(id, instance_id, client_id, host, assignment, epoch, target, upgraded)
};

struct ConsumerGroup {
  std::string name;
  std::string state;
  std::string type;
  std::string assignor;  ///< Empty while a classic group is not stable.
  BrokerId coordinator{};
  Endpoint coordinator_address;
  std::vector<GroupMember> members;  ///< By id.
  std::set<std::string> subscribed_topics;
  // Only in the newer protocol.
  std::optional<std::int32_t> epoch;
  std::optional<std::int32_t> target_epoch;
  REGENT_FIELDS(name, state, type, assignor, coordinator, coordinator_address, members, epoch,
                target_epoch)

  bool is_active() const { return state != "Empty"; }
};

/// A group that does not exist is unknown_group.
Answers<std::string, ConsumerGroup> describe_consumer_groups(const Inquiry& inquiry,
                                                             const GroupNames& groups);

struct GroupOffset {
  Offset offset = 0;
  std::optional<LeaderEpoch> leader_epoch;
};
using GroupOffsets = std::map<TopicPartition, GroupOffset>;

/// A group that does not exist has none.
Answers<std::string, GroupOffsets> fetch_group_offsets(const Inquiry& inquiry,
                                                       const GroupNames& groups);

/// Adds the group that was probably meant to an unknown_group error. Others pass unchanged.
Error with_group_suggestion(const Inquiry& inquiry, const std::string& group, Error error);

}  // namespace regent
