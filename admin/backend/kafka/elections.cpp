#include "admin/backend/kafka/propagation.h"
#include "admin/backend/kafka/session.h"
#include "cluster/wire/elect_leaders.h"

namespace regent {
namespace {

/// Kafka's controller runs at most this many elections per request, and refuses the rest.
constexpr std::size_t elections_per_request = 1000;

using OutcomesByName = std::map<TopicPartition, ElectionOutcome*>;

void take_result(const wire::PartitionOutcome& result, ElectionType type,
                 ElectionOutcome& outcome) {
  if (result.error == wire::KafkaError::none) return;
  if (result.error == wire::KafkaError::election_not_needed) {
    outcome.result = ElectionResult::not_needed;
    return;
  }
  const Error error = kafka_failure(result.error, "elect", result.error_message);
  outcome.message = error.message;
  outcome.result = error.code == ErrorCode::unknown_topic ? ElectionResult::unknown_partition
                   : type == ElectionType::preferred      ? ElectionResult::preferred_unavailable
                                                          : ElectionResult::no_candidate;
}

Status hold_elections(KafkaClient& client, ElectionType type, const OutcomesByName& outcomes) {
  wire::ElectLeadersRequest request{.kind = type == ElectionType::preferred
                                                ? wire::ElectionKind::preferred
                                                : wire::ElectionKind::unclean,
                                    .timeout_ms = client.timeout_ms()};
  std::size_t added = 0;
  for (const auto& entry : outcomes) {
    if (added++ % elections_per_request == 0) request.topics.emplace();
    add_by_topic(*request.topics, entry.first.topic, entry.first.partition);
    if (added % elections_per_request != 0 && added != outcomes.size()) continue;
    // Version 0 cannot say which kind of election is meant.
    REGENT_ASSIGN(response, client.ask_controller(request, {.least_version = 1}));
    constexpr auto denied = wire::KafkaError::cluster_authorization_failed;
    REGENT_TRY(
        kafka_status(refused_with(response, denied) ? denied : response.error, "elect leaders"));
    for (const auto& topic : response.topics) {
      for (const wire::PartitionOutcome& result : topic.partitions) {
        const auto outcome = outcomes.find({topic.name, result.index});
        if (outcome != outcomes.end()) take_result(result, type, *outcome->second);
      }
    }
  }
  return {};
}

/// Kafka's response does not name the new leaders, so read them from the metadata.
Status read_winners(KafkaClient& client, ElectionType type, const OutcomesByName& outcomes) {
  std::set<std::string> topics;
  for (const auto& entry : outcomes) topics.insert(entry.first.topic);
  const auto outcome_of = [&](const auto& topic, const auto& partition) -> ElectionOutcome* {
    const auto found = outcomes.find({topic.name.value_or(""), partition.index});
    return found == outcomes.end() ? nullptr : found->second;
  };
  await_topics(client, topics, [&](const wire::MetadataResponse::Topic& topic) {
    return std::ranges::all_of(topic.partitions, [&](const auto& partition) {
      const ElectionOutcome* outcome = outcome_of(topic, partition);
      if (outcome == nullptr || outcome->result != ElectionResult::elected) return true;
      return type == ElectionType::preferred ? partition.leader == outcome->leader
                                             : partition.leader.has_value();
    });
  });
  REGENT_ASSIGN(listed, client.metadata(std::vector(topics.begin(), topics.end())));
  for (const auto& topic : listed.topics) {
    for (const auto& partition : topic.partitions) {
      if (ElectionOutcome* outcome = outcome_of(topic, partition))
        outcome->leader = partition.leader;
    }
  }
  return {};
}

}  // namespace

Result<Elections> carry_out(KafkaSession& session, const ElectLeaders& request) {
  const bool unclean = request.type == ElectionType::unclean;
  REGENT_ASSIGN(snapshot, read_before_changing(session, {.statuses = unclean}));
  REGENT_ASSIGN(elections, KafkaRules(snapshot).foresee(request));
  OutcomesByName possible;
  for (ElectionOutcome& outcome : elections.partitions) {
    if (outcome.result == ElectionResult::elected) {
      possible[{outcome.topic, outcome.partition}] = &outcome;
    }
  }
  if (!request.dry_run && !possible.empty()) {
    REGENT_TRY(hold_elections(session.client(), request.type, possible));
    REGENT_TRY(read_winners(session.client(), request.type, possible));
  }
  return std::move(elections);
}

}  // namespace regent
