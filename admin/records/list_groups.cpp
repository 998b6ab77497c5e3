#include "cluster/wire/list_groups.h"
#include "admin/records/consumer_groups.h"
#include "admin/records/log_offsets.h"
#include "admin/records/records_backend.h"
#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

struct ListingAttempt {
  GroupListing listing;
  bool may_improve = false;
};

/// The leaders of the offsets topic, or every broker if the topic may not be looked at.
Result<std::map<BrokerId, wire::ListGroupsRequest>> listing_requests(KafkaClient& client,
                                                                     std::vector<Error>& gaps) {
  const std::string topic(offsets_topic);
  REGENT_ASSIGN(directory, TopicDirectory::read(client, std::set{topic}));
  std::map<BrokerId, wire::ListGroupsRequest> requests;
  const auto partitions = directory.partitions_of(topic);
  if (!partitions) {
    if (partitions.error().code == ErrorCode::unknown_topic) return requests;
    for (const auto& [id, node] : client.brokers()) requests[id] = {};
    return requests;
  }
  std::map<TopicPartition, Error> leaderless;
  for (const TopicPartition& partition : *partitions) {
    if (const Result<BrokerId> leader = directory.leader_of(partition)) {
      requests[*leader] = {};
    } else {
      leaderless.emplace(partition, leader.error());
    }
  }
  for (const Error& cause : by_cause(leaderless)) {
    gaps.push_back(fail(cause.code, "cannot list the groups kept in {}", cause.message));
  }
  return requests;
}

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

bool is_within(GroupScope scope, GroupKind kind, const std::string& protocol_type) {
  if (scope == GroupScope::all || kind == GroupKind::consumer) return true;
  if (kind != GroupKind::classic) return scope == GroupScope::readers;
  return protocol_type.empty() || protocol_type == "consumer";
}

Result<ListingAttempt> attempt_listing(const RetryingClient& kafka, GroupScope scope) {
  KafkaClient& client = kafka.client;
  ListingAttempt attempt;
  std::vector<Error>& gaps = attempt.listing.gaps;
  REGENT_ASSIGN(requests, listing_requests(client, gaps));
  for (const BrokerId id : kafka.silent) {
    if (requests.erase(id) == 0) continue;
    gaps.push_back(fail(ErrorCode::broker_down,
                        "cannot list the groups of broker {}: it does not answer", id));
  }
  std::map<std::string, ListedGroup> groups;
  for (const auto& [broker, response] : client.ask_each(requests)) {
    const std::string action = fmt::format("list the groups of broker {}", broker);
    if (!response) {
      gaps.push_back(
          fail(response.error().code, "cannot {}: {}", action, response.error().message));
      attempt.may_improve |= response.error().code == ErrorCode::broker_down;
      continue;
    }
    if (response->error != wire::KafkaError::none) {
      gaps.push_back(kafka_failure(response->error, action));
      attempt.may_improve |= is_retriable(response->error);
    }
    for (const auto& group : response->groups) {
      const ListedGroup listed{group.name, unless_empty(group.state),
                               unless_empty(lower_case(group.type))};
      if (is_within(scope, listed.kind(), group.protocol_type)) groups[group.name] = listed;
    }
  }
  for (auto& [name, group] : groups) attempt.listing.groups.push_back(std::move(group));
  return attempt;
}

}  // namespace

GroupKind group_kind_of(std::string_view type) {
  return enum_named<GroupKind>(type).value_or(GroupKind::unknown);
}

GroupNames GroupListing::names() const {
  GroupNames names;
  for (const ListedGroup& group : groups) names.insert(group.name);
  return names;
}

Result<GroupListing> list_cluster_groups(const RetryingClient& kafka, GroupScope scope) {
  // All brokers are asked again, since the groups of one that failed move to the others.
  GroupListing listing;
  for (Rounds rounds(kafka.retry_time); rounds.next();) {
    REGENT_ASSIGN(attempt, attempt_listing(kafka, scope));
    listing = std::move(attempt.listing);
    if (!attempt.may_improve) break;
  }
  return listing;
}

Error with_group_suggestion(RecordsBackend& records, const std::string& group, Error error) {
  if (error.code != ErrorCode::unknown_group) return error;
  const Result<GroupListing> listing = records.list_groups({.retries = false});
  const GroupNames names = listing ? listing->names() : GroupNames();
  const auto meant = nearest(group, {names.begin(), names.end()});
  if (meant) error.message += fmt::format("; did you mean '{}'?", printable(*meant));
  return error;
}

}  // namespace regent
