#include "cluster/wire/describe_groups.h"

#include "admin/records/consumer_groups.h"
#include "cluster/base/text.h"
#include "cluster/wire/consumer_group_describe.h"
#include "cluster/wire/offset_fetch.h"

namespace regent {
namespace {

using DescriptionTally = Tally<std::string, ConsumerGroup>;

/// The first field of a consumer's subscription or assignment, which every version begins with.
template <class Field>
Field leading_field(const std::vector<char>& bytes) {
  wire::Reader reader({bytes.data(), bytes.size()}, 0, false);
  wire::Version version = 0;
  Field field;
  reader(version, field);
  return reader.problem().empty() ? field : Field();
}

template <class Topics>
std::vector<TopicPartition> sorted_partitions(const Topics& topics) {
  std::vector<TopicPartition> partitions;
  for (const auto& topic : topics) {
    for (const PartitionIndex index : topic.partitions) partitions.push_back({topic.name, index});
  }
  std::ranges::sort(partitions);
  return partitions;
}

ConsumerGroup group_from(const wire::DescribeGroupsResponse::Group& described) {
  ConsumerGroup group{described.name, described.state, "classic", described.protocol};
  for (const auto& member : described.members) {
    group.members.push_back({member.id, member.instance_id, member.client_id, member.client_host});
    if (described.protocol_type != "consumer") continue;
    group.members.back().assignment =
        sorted_partitions(leading_field<wire::PartitionsByTopic>(member.assignment));
    const auto topics = leading_field<std::vector<std::string>>(member.metadata);
    group.subscribed_topics.insert(topics.begin(), topics.end());
  }
  return group;
}

ConsumerGroup group_from(const wire::ConsumerGroupDescribeResponse::Group& described) {
  ConsumerGroup group{described.name, described.state, "consumer", described.assignor};
  group.epoch = described.epoch;
  group.target_epoch = described.assignment_epoch;
  for (const auto& member : described.members) {
    group.members.push_back({member.id, member.instance_id, member.client_id, member.client_host,
                             sorted_partitions(member.assignment.topics), member.epoch,
                             sorted_partitions(member.target.topics),
                             member.type < 0 ? std::nullopt : std::optional(member.type == 1)});
    group.subscribed_topics.insert(member.subscribed_topics.begin(),
                                   member.subscribed_topics.end());
  }
  return group;
}

Status describe_at(KafkaClient& client, BrokerId broker, std::vector<std::string> groups,
                   DescriptionTally& tally) {
  const auto note = [&](const auto& described) {
    if (described.state == "Dead")
      return tally.settle(described.name, no_such_group(described.name));
    ConsumerGroup group = group_from(described);
    group.coordinator = broker;
    group.coordinator_address = endpoint_of(client.brokers().at(broker));
    std::ranges::sort(group.members, {}, &GroupMember::id);
    tally.answered(described.name, described.error,
                   fmt::format("describe group '{}'", printable(described.name)), std::move(group));
  };
  // Each of the two requests says that a group of the other protocol does not exist.
  if (const auto newer = client.ask(broker, wire::ConsumerGroupDescribeRequest{groups})) {
    groups.clear();
    for (const auto& described : newer->groups) {
      if (described.error == wire::KafkaError::group_id_not_found ||
          described.error == wire::KafkaError::unsupported_version) {
        groups.push_back(described.name);
      } else {
        note(described);
      }
    }
  } else if (newer.error().code != ErrorCode::unsupported) {
    return newer.error();
  }
  REGENT_ASSIGN(classic, client.ask(broker, wire::DescribeGroupsRequest{groups}));
  for (const auto& described : classic.groups) note(described);
  return {};
}

Status fetch_offsets_at(KafkaClient& client, BrokerId broker, const std::string& group,
                        Tally<std::string, GroupOffsets>& tally) {
  constexpr wire::Version asks_for_all = 2;
  REGENT_ASSIGN(response, client.ask(broker, wire::OffsetFetchRequest{group},
                                     {.least_version = asks_for_all}));
  wire::KafkaError error = response.error;
  GroupOffsets offsets;
  for_each_partition(response.topics, [&](const TopicPartition& partition, const auto& answer) {
    if (answer.error != wire::KafkaError::none) error = answer.error;
    if (answer.offset >= 0) offsets[partition] = {answer.offset, answer.leader_epoch};
  });
  tally.answered(group, error, fmt::format("read the offsets of group '{}'", printable(group)),
                 std::move(offsets));
  return {};
}

}  // namespace

Answers<std::string, ConsumerGroup> describe_consumer_groups(const Inquiry& inquiry,
                                                             const GroupNames& groups) {
  DescriptionTally tally(groups, inquiry.patience);
  return ask_coordinators(inquiry.client, tally, OffsetsTopic::must_exist,
                          [&](BrokerId broker, const std::vector<std::string>& its_groups) {
                            return describe_at(inquiry.client, broker, its_groups, tally);
                          });
}

Answers<std::string, GroupOffsets> fetch_group_offsets(const Inquiry& inquiry,
                                                       const GroupNames& groups) {
  Tally<std::string, GroupOffsets> tally(groups, inquiry.patience);
  auto answers =
      ask_coordinators(inquiry.client, tally, OffsetsTopic::must_exist,
                       [&](BrokerId broker, const std::vector<std::string>& its_groups) -> Status {
                         for (const std::string& group : its_groups) {
                           REGENT_TRY(fetch_offsets_at(inquiry.client, broker, group, tally));
                         }
                         return {};
                       });
  for (auto& [group, offsets] : answers) {
    if (!offsets && offsets.error().code == ErrorCode::unknown_group) offsets = GroupOffsets();
  }
  return answers;
}

}  // namespace regent
