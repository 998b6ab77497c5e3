#include "admin/records/group_offsets.h"

#include "cluster/base/text.h"
#include "cluster/wire/offset_fetch_batch.h"
#include "cluster/wire/share_groups.h"

namespace regent {
namespace {

using PositionTally = Tally<std::string, GroupPosition>;

/// The coordinator asks other brokers in turn. That takes it about two seconds if a partition has
/// no leader, and longer than the client's timeout if the share groups' own topic has none.
constexpr Duration least_share_offsets_wait = 5s;

std::string reading_offsets_of(const std::string& group) {
  return fmt::format("read the offsets of group '{}'", printable(group));
}

void file_commits(const std::string& group, const auto& response, PositionTally& tally) {
  wire::KafkaError error = response.error;
  GroupOffsets offsets;
  for_each_partition(response.topics, [&](const TopicPartition& partition, const auto& answer) {
    if (answer.error != wire::KafkaError::none) error = answer.error;
    if (answer.offset >= 0) offsets[partition] = {answer.offset, answer.leader_epoch};
  });
  tally.answered(group, error, reading_offsets_of(group), {std::move(offsets)});
}

/// Kafka takes several groups in one request from 3.0 on.
Status fetch_commits_at(KafkaClient& client, BrokerId broker,
                        const std::vector<std::string>& groups, PositionTally& tally) {
  if (groups.size() > 1) {
    wire::OffsetFetchBatch request;
    for (const std::string& group : groups) request.groups.push_back({group});
    const auto response = client.ask(broker, request);
    if (response) {
      for (const auto& group : response->groups) file_commits(group.name, group, tally);
      return {};
    }
    if (response.error().code != ErrorCode::unsupported) return response.error();
  }
  constexpr wire::Version asks_for_all = 2;
  for (const std::string& group : groups) {
    REGENT_ASSIGN(response, client.ask(broker, wire::OffsetFetchRequest{group},
                                       {.least_version = asks_for_all}));
    file_commits(group, response, tally);
  }
  return {};
}

Status fetch_start_offsets_at(const RetryingClient& kafka, BrokerId broker,
                              const std::vector<std::string>& groups, PositionTally& tally) {
  wire::DescribeShareGroupOffsetsRequest request;
  for (const std::string& group : groups) request.groups.push_back({group});
  const auto response = kafka.client.ask(
      broker, request, {.wait = std::max(kafka.retry_time, least_share_offsets_wait)});
  if (!response && response.error().code == ErrorCode::broker_down) {
    return fail(ErrorCode::broker_down,
                "{}, as also happens while a partition of __share_group_state has no leader",
                response.error().message);
  }
  REGENT_TRY(response);
  for (const auto& described : response->groups) {
    const std::string action = reading_offsets_of(described.name);
    GroupPosition position;
    for_each_partition(described.topics, [&](const TopicPartition& partition, const auto& answer) {
      if (answer.error != wire::KafkaError::none) {
        position.unreadable.emplace(partition, kafka_failure(answer.error, action));
      } else if (answer.start_offset < 0) {
        position.without_offset.insert(partition);
      } else {
        position.offsets[partition] = {answer.start_offset, answer.leader_epoch,
                                       answer.lag < 0 ? std::nullopt : std::optional(answer.lag)};
      }
    });
    tally.answered(described.name, described.error, action, std::move(position));
  }
  return {};
}

}  // namespace

std::set<TopicPartition> GroupPosition::partitions() const {
  std::set<TopicPartition> all = without_offset;
  all.merge(keys_in(offsets));
  all.merge(keys_in(unreadable));
  return all;
}

Answers<std::string, GroupPosition> fetch_group_positions(const RetryingClient& kafka,
                                                          const GroupKinds& groups) {
  PositionTally tally(keys_in(groups), kafka.retry_time);
  for (const auto& [group, kind] : groups) {
    if (kind != GroupKind::unknown) continue;
    tally.settle(group,
                 fail(ErrorCode::unsupported, "cannot {}: this Regent does not know its kind",
                      reading_offsets_of(group)));
  }
  const auto note_failure = [&](const std::vector<std::string>& asked, const Status& status) {
    if (status) return;
    for (const std::string& group : asked) {
      tally.failed(group, fail(status.error().code, "cannot {}: {}", reading_offsets_of(group),
                               status.error().message));
    }
  };
  // Share groups also depend on other brokers, so their failures must not fail other groups.
  const auto ask = [&](BrokerId broker, const std::vector<std::string>& its_groups) -> Status {
    std::vector<std::string> committing, sharing;
    for (const std::string& group : its_groups) {
      (groups.at(group) == GroupKind::share ? sharing : committing).push_back(group);
    }
    note_failure(committing, fetch_commits_at(kafka.client, broker, committing, tally));
    if (!sharing.empty())
      note_failure(sharing, fetch_start_offsets_at(kafka, broker, sharing, tally));
    return {};
  };
  auto answers = ask_coordinators(kafka.client, tally, OffsetsTopic::must_exist, ask);
  for (auto& [group, position] : answers) {
    if (!position && position.error().code == ErrorCode::unknown_group) position = GroupPosition();
  }
  return answers;
}

}  // namespace regent
