#include "cluster/broker/kafka/forwarding.h"

#include "cluster/broker/kafka/repeats.h"

namespace regent {

wire::KafkaError admin_error(ErrorCode code) {
  using wire::KafkaError;
  switch (code) {
    case ErrorCode::invalid_config:
      return KafkaError::invalid_config;
    case ErrorCode::invalid_topic:
      return KafkaError::invalid_topic_exception;
    case ErrorCode::invalid_partitions:
      return KafkaError::invalid_partitions;
    case ErrorCode::invalid_replication_factor:
      return KafkaError::invalid_replication_factor;
    case ErrorCode::invalid_assignment:
    case ErrorCode::unknown_broker:
    case ErrorCode::broker_down:
      return KafkaError::invalid_replica_assignment;
    case ErrorCode::unknown_topic:
    case ErrorCode::unknown_partition:
      return KafkaError::unknown_topic_or_partition;
    case ErrorCode::topic_exists:
      return KafkaError::topic_already_exists;
    case ErrorCode::reassignment_in_progress:
      return KafkaError::reassignment_in_progress;
    case ErrorCode::not_authorized:
      return KafkaError::cluster_authorization_failed;
    case ErrorCode::not_found:
      return KafkaError::resource_not_found;
    case ErrorCode::invalid_input:
    case ErrorCode::invalid_usage:
    case ErrorCode::unsupported:
      return KafkaError::invalid_request;
    case ErrorCode::unsafe:
      return KafkaError::policy_violation;
    case ErrorCode::no_controller:
      return KafkaError::not_controller;
    case ErrorCode::store_unavailable:
    case ErrorCode::outcome_unknown:
      return KafkaError::request_timed_out;
    default:
      return KafkaError::unknown_server_error;
  }
}

Status check_admin_size(std::size_t items, std::int64_t partitions) {
  constexpr std::size_t most_items = 10'000;
  constexpr std::int64_t most_laid_out = 100'000;
  if (items > most_items) {
    return fail(ErrorCode::unsafe, "The request has {} items; send at most {} at a time.", items,
                most_items);
  }
  // A request for a single topic is limited by the controller instead.
  if (items > 1 && partitions > most_laid_out) {
    return fail(ErrorCode::unsafe,
                "The request's topics would have {} partitions; send at most {} at a time.",
                partitions, most_laid_out);
  }
  return {};
}

std::vector<TopicPartition> flatten(const wire::PartitionsByTopic& topics) {
  std::vector<TopicPartition> partitions;
  NamedPartitions named;
  for (const auto& topic : topics) {
    for (const PartitionIndex index : topic.partitions) {
      if (!named.is_repeat(topic.name, index)) partitions.push_back({topic.name, index});
    }
  }
  return partitions;
}

}  // namespace regent
