#include "admin/records/coordinators.h"

#include "admin/records/topic_directory.h"
#include "cluster/base/text.h"
#include "cluster/config/group_settings.h"
#include "cluster/model/topic_name.h"
#include "cluster/wire/find_coordinator.h"

namespace regent {
namespace {

using CoordinatorAnswer = wire::FindCoordinatorResponse::Coordinator;

Result<std::vector<CoordinatorAnswer>> ask_for_coordinators(KafkaClient& client,
                                                            const GroupNames& groups) {
  constexpr wire::Version asks_for_several = 4;
  if (client.version_of(wire::find_coordinator_api) >= asks_for_several) {
    const wire::FindCoordinatorRequest request{.keys = {groups.begin(), groups.end()}};
    REGENT_ASSIGN(response, client.ask_any(request, {.least_version = asks_for_several}));
    return std::move(response.coordinators);
  }
  std::vector<CoordinatorAnswer> answers;
  for (const std::string& group : groups) {
    REGENT_ASSIGN(response, client.ask_any(wire::FindCoordinatorRequest{.key = group}));
    answers.push_back(std::move(response.coordinator));
    answers.back().key = group;
  }
  return answers;
}

/// Explains a failed lookup, naming the group's offsets partition if that has no leader.
GroupRefusal refusal_for(const CoordinatorAnswer& answer, const TopicDirectory& directory) {
  const auto partitions = directory.partitions_of(std::string(offsets_topic));
  if (partitions && answer.error == wire::KafkaError::coordinator_not_available) {
    const TopicPartition& home =
        partitions->at(offsets_partition_of(answer.key, partitions->size()));
    if (const Result<BrokerId> leader = directory.leader_of(home); !leader) {
      return {fail(leader.error().code, "group '{}' is kept in {}, which has {}",
                   printable(answer.key), to_string(home), leader.error().message)};
    }
  }
  const std::string action = fmt::format("find group '{}'", printable(answer.key));
  return {kafka_failure(answer.error, action, answer.error_message), is_retriable(answer.error)};
}

}  // namespace

Error no_such_group(const std::string& group) {
  return fail(ErrorCode::unknown_group, "there is no group '{}'", printable(group));
}

Coordinators find_coordinators(KafkaClient& client, const GroupNames& groups, OffsetsTopic topic) {
  Coordinators found;
  const auto refuse_all = [&](const Error& error) {
    for (const std::string& group : groups) found.refusals[group] = {error};
    return found;
  };
  const std::string name(offsets_topic);
  const Result<TopicDirectory> directory = TopicDirectory::read(client, std::set{name});
  if (!directory) return refuse_all(directory.error());
  const auto partitions = directory->partitions_of(name);
  if (!partitions && partitions.error().code == ErrorCode::unknown_topic &&
      topic == OffsetsTopic::must_exist) {
    for (const std::string& group : groups) found.refusals[group] = {no_such_group(group)};
    return found;
  }
  const auto answers = ask_for_coordinators(client, groups);
  if (!answers) return refuse_all(answers.error());
  for (const CoordinatorAnswer& answer : *answers) {
    if (answer.error == wire::KafkaError::none && answer.broker) {
      found.groups_at[*answer.broker].push_back(answer.key);
    } else {
      found.refusals[answer.key] = refusal_for(answer, *directory);
    }
  }
  return found;
}

}  // namespace regent
