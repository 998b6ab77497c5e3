#include "cluster/wire/describe_groups.h"

#include "admin/records/consumer_groups.h"
#include "admin/records/topic_directory.h"
#include "cluster/base/text.h"
#include "cluster/wire/consumer_group_describe.h"
#include "cluster/wire/list_groups.h"
#include "cluster/wire/share_groups.h"
#include "cluster/wire/streams_group_describe.h"

namespace regent {
namespace {

using DescriptionTally = Tally<std::string, ConsumerGroup>;
using StreamsDescription = wire::StreamsGroupDescribeResponse;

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

ConsumerGroup group_from(const wire::ShareGroupDescribeResponse::Group& described) {
  ConsumerGroup group{described.name, described.state, "share", described.assignor};
  group.epoch = described.epoch;
  group.target_epoch = described.assignment_epoch;
  for (const auto& member : described.members) {
    group.members.push_back({member.id, std::nullopt, member.client_id, member.client_host,
                             sorted_partitions(member.assignment.topics), member.epoch});
    group.subscribed_topics.insert(member.subscribed_topics.begin(),
                                   member.subscribed_topics.end());
  }
  return group;
}

ConsumerGroup group_from(const StreamsDescription::Group& described) {
  ConsumerGroup group{described.name, described.state, "streams"};
  group.epoch = described.epoch;
  group.target_epoch = described.assignment_epoch;
  std::map<std::string, std::vector<std::string>> sources;
  if (described.topology.subtopologies) {
    for (const auto& subtopology : *described.topology.subtopologies) {
      std::vector<std::string>& topics = sources[subtopology.id];
      topics = subtopology.source_topics;
      for (const auto& topic : subtopology.repartition_sources) topics.push_back(topic.name);
      if (group.is_active()) group.subscribed_topics.insert(topics.begin(), topics.end());
    }
  }
  const auto partitions_of = [&](const StreamsDescription::Assignment& assignment) {
    wire::PartitionsByTopic topics;
    for (const auto& tasks : assignment.active) {
      for (const std::string& topic : sources[tasks.subtopology]) {
        topics.push_back({topic, tasks.partitions});
      }
    }
    return sorted_partitions(topics);
  };
  for (const auto& member : described.members) {
    group.members.push_back({member.id, member.instance_id, member.client_id, member.client_host,
                             partitions_of(member.assignment), member.epoch,
                             partitions_of(member.target)});
  }
  return group;
}

/// A subtopology has a task for each partition of its largest topic, which the others may lack.
Status drop_missing_partitions(KafkaClient& client, ConsumerGroup& group) {
  if (group.subscribed_topics.empty()) return {};
  REGENT_ASSIGN(directory, TopicDirectory::read(client, group.subscribed_topics));
  const auto is_missing = [&](const TopicPartition& partition) {
    const Status found = directory.check(partition);
    return !found && found.error().code == ErrorCode::unknown_partition;
  };
  for (GroupMember& member : group.members) {
    std::erase_if(member.assignment, is_missing);
    std::erase_if(member.target, is_missing);
  }
  return {};
}

/// Each kind of group has its own describe request, which reports groups of other kinds as not
/// existing. Those groups stay in `names`.
template <class Request>
Status describe_kind(KafkaClient& client, BrokerId broker, std::vector<std::string>& names,
                     DescriptionTally& tally) {
  if (names.empty()) return {};
  const auto response = client.ask(broker, Request{names});
  if (!response) {
    const bool is_optional = Request::api.key != wire::ApiKey::describe_groups;
    if (is_optional && response.error().code == ErrorCode::unsupported) return {};
    return response.error();
  }
  const Endpoint address = endpoint_of(client.brokers().at(broker));
  names.clear();
  for (const auto& described : response->groups) {
    if (described.error == wire::KafkaError::group_id_not_found ||
        described.error == wire::KafkaError::unsupported_version ||
        (described.error == wire::KafkaError::none && described.state == "Dead")) {
      names.push_back(described.name);
      continue;
    }
    ConsumerGroup group = group_from(described);
    if (group.kind() == GroupKind::streams) REGENT_TRY(drop_missing_partitions(client, group));
    group.coordinator = broker;
    group.coordinator_address = address;
    std::ranges::sort(group.members, {}, &GroupMember::id);
    tally.answered(described.name, described.error,
                   fmt::format("describe group '{}'", printable(described.name)), std::move(group));
  }
  return {};
}

/// Only the coordinator's list, which has every kind, proves that a group does not exist.
Status settle_undescribed(KafkaClient& client, BrokerId broker,
                          const std::vector<std::string>& names, DescriptionTally& tally) {
  if (names.empty()) return {};
  REGENT_ASSIGN(listing, client.ask(broker, wire::ListGroupsRequest{}));
  for (const std::string& name : names) {
    const std::string action = fmt::format("describe group '{}'", printable(name));
    const auto listed =
        std::ranges::find(listing.groups, name, &wire::ListGroupsResponse::Group::name);
    // A broker that reports no types has only classic groups, and describing this one failed.
    if (listed == listing.groups.end() || listed->state == "Dead" || listed->type.empty()) {
      listing.error == wire::KafkaError::none ? tally.settle(name, no_such_group(name))
                                              : tally.answered(name, listing.error, action, {});
      continue;
    }
    const std::string type = lower_case(listed->type);
    if (group_kind_of(type) == GroupKind::unknown) {
      tally.settle(
          name, fail(ErrorCode::unsupported, "cannot {}: this Regent does not know its kind, '{}'",
                     action, printable(type)));
    } else {
      // The group may have been created, or have changed its kind, between the requests.
      tally.postpone(name,
                     fail(ErrorCode::unsupported,
                          "cannot {}: broker {} lists it as a {} group, but does not describe it",
                          action, broker, type));
    }
  }
  return {};
}

Status describe_at(KafkaClient& client, BrokerId broker, std::vector<std::string> names,
                   DescriptionTally& tally) {
  REGENT_TRY(describe_kind<wire::ConsumerGroupDescribeRequest>(client, broker, names, tally));
  REGENT_TRY(describe_kind<wire::DescribeGroupsRequest>(client, broker, names, tally));
  REGENT_TRY(describe_kind<wire::StreamsGroupDescribeRequest>(client, broker, names, tally));
  REGENT_TRY(describe_kind<wire::ShareGroupDescribeRequest>(client, broker, names, tally));
  return settle_undescribed(client, broker, names, tally);
}

}  // namespace

Answers<std::string, ConsumerGroup> describe_consumer_groups(const RetryingClient& kafka,
                                                             const GroupNames& groups) {
  DescriptionTally tally(groups, kafka.retry_time);
  return ask_coordinators(kafka.client, tally, OffsetsTopic::must_exist,
                          [&](BrokerId broker, const std::vector<std::string>& its_groups) {
                            return describe_at(kafka.client, broker, its_groups, tally);
                          });
}

}  // namespace regent
