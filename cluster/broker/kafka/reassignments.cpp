#include <set>

#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/broker/kafka/forwarding.h"

namespace regent {
namespace {

using MoveAnswers = std::map<TopicPartition, wire::PartitionOutcome*>;
using MoveForwarding = Forwarding<wire::AlterPartitionReassignmentsResponse>;

Status check_factors_kept(const Metadata& metadata, const std::vector<Assignment>& plan) {
  for (const Assignment& line : plan) {
    const PartitionState* state = metadata.partition(line.name());
    if (state == nullptr || state->replication_factor() == std::ssize(line.replicas)) continue;
    return fail(ErrorCode::invalid_replication_factor,
                "The replication factor of {} would change from {} to {}.", to_string(line.name()),
                state->replication_factor(), line.replicas.size());
  }
  return {};
}

void refuse_all(const MoveAnswers& answers, const Error& error) {
  SharedError refusal(error);
  for (const auto& [name, answer] : answers) refusal.give_to(*answer);
}

void cancel_moves(MoveForwarding& forwarding, const MoveAnswers& answers) {
  std::vector<TopicPartition> names;
  names.reserve(answers.size());
  for (const auto& [name, answer] : answers) names.push_back(name);
  forwarding.ask(CancelReassignment{std::move(names)}, [answers](const Result<Cancelled>& reply) {
    if (!reply) return refuse_all(answers, reply.error());
    const std::set<TopicPartition> moving(reply->partitions.begin(), reply->partitions.end());
    for (const auto& [name, answer] : answers) {
      if (!moving.contains(name)) answer->error = wire::KafkaError::no_reassignment_in_progress;
    }
  });
}

}  // namespace

// The moves become one job, so unlike in Kafka they are accepted whole or not at all.
void handle(KafkaServices& services, Exchange& exchange,
            const wire::AlterPartitionReassignmentsRequest& request) {
  auto& forwarding = MoveForwarding::begin(services, exchange);
  auto& response = forwarding.response;
  response.allow_replication_factor_change = request.allow_replication_factor_change;
  response.topics.reserve(request.topics.size());
  StartReassignment job{.additional = true};
  // Kafka runs every move at once.
  if (services.context.settings.rehearses_kafka) job.max_concurrent = INT32_MAX;
  MoveAnswers starting;
  MoveAnswers cancelling;
  for (const auto& topic : request.topics) {
    auto& answers = response.topics.emplace_back(wire::ByTopic<wire::PartitionOutcome>{topic.name});
    answers.partitions.reserve(topic.partitions.size());
    for (const auto& [index, replicas] : topic.partitions) {
      (replicas ? starting : cancelling)[{topic.name, index}] =
          &answers.partitions.emplace_back(wire::PartitionOutcome{index});
      if (replicas) job.partitions.push_back({topic.name, index, *replicas});
    }
  }
  if (!cancelling.empty()) cancel_moves(forwarding, cancelling);

  const Status allowed = request.allow_replication_factor_change
                             ? Status()
                             : check_factors_kept(services.context.metadata, job.partitions);
  if (!allowed) {
    refuse_all(starting, allowed.error());
  } else if (!starting.empty()) {
    forwarding.ask(std::move(job), [starting](const Result<JobStarted>& started) {
      if (!started) refuse_all(starting, started.error());
    });
  }
  forwarding.respond_when_answered();
}

void handle(KafkaServices& services, Exchange& exchange,
            const wire::ListPartitionReassignmentsRequest& request) {
  wire::ListPartitionReassignmentsResponse response;
  std::set<TopicPartition> asked;
  if (request.topics) {
    for (TopicPartition& name : flatten(*request.topics)) asked.insert(std::move(name));
  }
  services.context.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (!state.reassignment || (request.topics && !asked.contains({topic.name, index}))) return;
        // Kafka has no queued moves, so one is shown as it will be once it starts.
        const Reassignment& move = *state.reassignment;
        const BrokerList replicas = united(move.target, state.replicas);
        last_topic(response.topics, topic.name)
            .partitions.push_back({index, replicas, without(move.target, move.original),
                                   without(replicas, move.target)});
      });
  exchange.respond(response);
}

}  // namespace regent
