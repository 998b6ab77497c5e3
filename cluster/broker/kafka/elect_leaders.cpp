#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/broker/kafka/forwarding.h"

namespace regent {
namespace {

wire::KafkaError election_error(ElectionResult result) {
  switch (result) {
    case ElectionResult::elected:
      return wire::KafkaError::none;
    case ElectionResult::not_needed:
      return wire::KafkaError::election_not_needed;
    case ElectionResult::unknown_partition:
      return wire::KafkaError::unknown_topic_or_partition;
    case ElectionResult::preferred_unavailable:
      return wire::KafkaError::preferred_leader_not_available;
    case ElectionResult::no_candidate:
      break;
  }
  return wire::KafkaError::eligible_leaders_not_available;
}

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::ElectLeadersRequest& request) {
  auto& forwarding = Forwarding<wire::ElectLeadersResponse>::begin(services, exchange);
  wire::ElectLeadersResponse& response = forwarding.response;
  const bool unclean = request.kind == wire::ElectionKind::unclean;
  ElectLeaders election{unclean ? ElectionType::unclean : ElectionType::preferred};
  if (request.topics) election.partitions = flatten(*request.topics);

  const auto on_reply = [&response, asked = election.partitions](const Result<Elections>& reply) {
    if (!reply) {
      // Version 0 has no error of its own, so each partition carries it too.
      response.error = admin_error(reply.error().code);
      SharedError refusal(reply.error());
      for (const TopicPartition& name : asked.value_or(std::vector<TopicPartition>{})) {
        auto& answers = last_topic(response.topics, name.topic).partitions;
        refusal.give_to(answers.emplace_back(wire::PartitionOutcome{name.partition}));
      }
      return;
    }
    for (const ElectionOutcome& outcome : reply->partitions) {
      last_topic(response.topics, outcome.topic)
          .partitions.push_back(
              {outcome.partition, election_error(outcome.result),
               outcome.message.empty() ? std::nullopt : std::optional(outcome.message)});
    }
  };
  if (unclean || request.kind == wire::ElectionKind::preferred) {
    forwarding.ask(std::move(election), on_reply);
  } else {
    on_reply(fail(ErrorCode::invalid_usage, "Unknown election type {}.", raw(request.kind)));
  }
  forwarding.respond_when_answered();
}

}  // namespace regent
