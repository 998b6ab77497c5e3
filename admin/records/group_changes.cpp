#include "admin/records/group_changes.h"

#include "admin/records/log_offsets.h"
#include "cluster/base/text.h"
#include "cluster/wire/delete_groups.h"
#include "cluster/wire/offset_delete.h"
#include "cluster/wire/share_groups.h"

namespace regent {
namespace {

/// The first commit on a cluster waits for the offsets topic to be created.
constexpr Duration least_commit_retry_time = 20s;

/// Sends one group's request, which is safe to repeat, until no part of it is worth repeating.
template <class Request>
Result<PartitionOutcomes> change_partitions(const RetryingClient& kafka, const Request& request,
                                            OffsetsTopic topic, const std::string& action) {
  Tally<std::string, PartitionOutcomes> tally({request.group}, kafka.retry_time);
  const auto send = [&](BrokerId broker, const auto& /*groups*/) -> Status {
    REGENT_ASSIGN(response, kafka.client.ask(broker, request));
    wire::KafkaError whole = wire::KafkaError::none;
    if constexpr (requires { response.error; }) whole = response.error;
    PartitionOutcomes outcomes;
    for_each_partition(response.topics, [&](const TopicPartition& partition, const auto& answer) {
      if (is_retriable(answer.error)) whole = answer.error;
      outcomes[partition] = kafka_status(answer.error, action);
    });
    tally.answered(request.group, whole, action, std::move(outcomes));
    return {};
  };
  return ask_coordinators(kafka.client, tally, topic, send).at(request.group);
}

Result<PartitionOutcomes> store_offsets(const RetryingClient& kafka, const std::string& group,
                                        GroupKind kind,
                                        const std::map<TopicPartition, Offset>& offsets) {
  const std::string action = fmt::format("reset group '{}'", printable(group));
  if (kind == GroupKind::share) {
    wire::AlterShareGroupOffsetsRequest request{group};
    for (const auto& [partition, offset] : offsets) {
      add_by_topic(request.topics, partition.topic, {partition.partition, offset});
    }
    return change_partitions(kafka, request, OffsetsTopic::must_exist, action);
  }
  wire::OffsetCommitRequest request{group};
  for (const auto& [partition, offset] : offsets) {
    add_by_topic(request.topics, partition.topic,
                 wire::OffsetCommitRequest::Partition{partition.partition, offset, {}, ""});
  }
  return change_partitions(kafka, request, OffsetsTopic::may_be_created, action);
}

Result<PartitionOutcomes> delete_start_offsets(const RetryingClient& kafka,
                                               const std::string& group,
                                               const std::set<TopicPartition>& partitions,
                                               const std::string& action) {
  wire::DeleteShareGroupOffsetsRequest request{group};
  for (const auto& [topic, index] : partitions) {
    if (request.topics.empty() || request.topics.back().name != topic) {
      request.topics.push_back({topic});
    }
  }
  Tally<std::string, PartitionOutcomes> tally({group}, kafka.retry_time);
  const auto send = [&](BrokerId broker, const auto& /*groups*/) -> Status {
    REGENT_ASSIGN(response, kafka.client.ask(broker, request));
    wire::KafkaError whole = response.error;
    std::map<std::string, Status> by_topic;
    for (const auto& topic : response.topics) {
      if (is_retriable(topic.error)) whole = topic.error;
      // Kafka returns this error if the group has no offsets in the topic, which is the goal.
      if (topic.error == wire::KafkaError::unknown_topic_or_partition) continue;
      by_topic[topic.name] = kafka_status(topic.error, action, topic.error_message);
    }
    PartitionOutcomes outcomes;
    for (const TopicPartition& each : partitions) outcomes[each] = by_topic[each.topic];
    tally.answered(group, whole, action, std::move(outcomes));
    return {};
  };
  return ask_coordinators(kafka.client, tally, OffsetsTopic::must_exist, send).at(group);
}

}  // namespace

Status require_inactive(const ConsumerGroup& group) {
  if (!group.is_active()) return {};
  std::vector<std::string> members;
  for (const GroupMember& member : group.members) {
    const std::string_view host = member.host;
    members.push_back(fmt::format("{} on {}",
                                  printable(member.instance_id.value_or(member.client_id)),
                                  printable(host.substr(host.starts_with('/') ? 1 : 0))));
  }
  return fail(ErrorCode::unsafe,
              "group '{}' is active ({}) with {}{}{}. Stop its consumers first; one that was "
              "killed stays a member until its session times out",
              printable(group.name), printable(group.state), counted(std::ssize(members), "member"),
              members.empty() ? "" : ": ", join_some(members));
}

Status commit_group_offsets(const RetryingClient& kafka, const std::string& group, GroupKind kind,
                            const std::map<TopicPartition, Offset>& offsets) {
  if (offsets.empty()) return {};
  const RetryingClient patient{kafka.client, std::max(kafka.retry_time, least_commit_retry_time)};
  REGENT_ASSIGN(outcomes, store_offsets(patient, group, kind, offsets));
  const std::map<TopicPartition, Error> failures = failures_in(outcomes);
  if (failures.empty()) return {};
  const Error error = joined_by_cause(failures);
  if (failures.size() == offsets.size()) return error;
  return fail(
      ErrorCode::failed, "{}\nThe other {} reset.", error.message,
      counted(std::ssize(offsets) - std::ssize(failures), "partition was", "partitions were"));
}

Result<PartitionOutcomes> delete_group_offsets(const RetryingClient& kafka,
                                               const std::string& group, GroupKind kind,
                                               const std::set<TopicPartition>& partitions) {
  const std::string action = fmt::format("delete offsets of group '{}'", printable(group));
  if (kind == GroupKind::share) return delete_start_offsets(kafka, group, partitions, action);
  wire::OffsetDeleteRequest request{group};
  for (const auto& [topic, index] : partitions) add_by_topic(request.topics, topic, index);
  return change_partitions(kafka, request, OffsetsTopic::must_exist, action);
}

std::map<std::string, Status> delete_consumer_groups(const RetryingClient& kafka,
                                                     const GroupNames& groups) {
  Tally<std::string, bool> tally(groups, kafka.retry_time);
  const auto send = [&](BrokerId broker, const std::vector<std::string>& its_groups) -> Status {
    REGENT_ASSIGN(response, kafka.client.ask(broker, wire::DeleteGroupsRequest{its_groups}));
    for (const auto& answer : response.groups) {
      tally.answered(answer.name, answer.error,
                     fmt::format("delete group '{}'", printable(answer.name)), true);
    }
    return {};
  };
  std::map<std::string, Status> outcomes;
  for (const auto& [group, deleted] :
       ask_coordinators(kafka.client, tally, OffsetsTopic::must_exist, send)) {
    outcomes[group] = deleted ? Status() : deleted.error();
  }
  return outcomes;
}

}  // namespace regent
