#include <algorithm>
#include <set>

#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Kafka's max.request.partition.size.limit.
constexpr std::int32_t most_partitions_a_page = 2000;

std::set<std::string> names_asked(const Metadata& metadata, const Permissions& permissions,
                                  const wire::DescribeTopicPartitionsRequest& request) {
  std::set<std::string> names;
  for (const auto& topic : request.topics) names.insert(topic.name);
  if (names.empty()) {
    for (const auto& [name, topic] : metadata.topics) {
      if (permissions.allow_on_topic(AclOperation::describe, name)) names.insert(name);
    }
  }
  if (request.cursor.is_set())
    names.erase(names.begin(), names.lower_bound(request.cursor.place.topic));
  return names;
}

}  // namespace

void handle(KafkaServices& services, Exchange& exchange,
            const wire::DescribeTopicPartitionsRequest& request) {
  const Metadata& metadata = services.context.metadata;
  wire::DescribeTopicPartitionsResponse response;
  std::int32_t room = std::clamp(request.partition_limit, 1, most_partitions_a_page);
  for (const std::string& name : names_asked(metadata, exchange.permissions(), request)) {
    if (room == 0) {
      response.next = wire::PageCursor::at(name, 0);
      break;
    }
    if (!exchange.may(AclOperation::describe, ResourceKind::topic, name)) {
      response.topics.push_back({wire::KafkaError::topic_authorization_failed, name});
      continue;
    }
    const std::int32_t operations = exchange.permissions().operations_on(ResourceKind::topic, name);
    const Topic* topic = metadata.topic(name);
    if (topic == nullptr) {
      response.topics.push_back({.error = wire::KafkaError::unknown_topic_or_partition,
                                 .name = name,
                                 .authorized_operations = operations});
      continue;
    }
    response.topics.push_back({.name = name,
                               .id = topic->id,
                               .is_internal = is_internal_topic(name),
                               .authorized_operations = operations});
    const bool resumed = request.cursor.is_set() && request.cursor.place.topic == name;
    PartitionIndex index = resumed ? std::max(request.cursor.place.index, 0) : 0;
    for (; index < std::ssize(topic->partitions) && room > 0; ++index, --room) {
      const PartitionState& state = topic->partitions[index];
      const bool is_led = leader_error(metadata, exchange.caller, state) == wire::KafkaError::none;
      response.topics.back().partitions.push_back(
          {wire::KafkaError::none, index, is_led ? state.leader : std::nullopt, state.leader_epoch,
           state.replicas, state.isr, state.elr, state.last_known_elr,
           offline_replicas(metadata, state)});
    }
    if (index < std::ssize(topic->partitions)) {
      response.next = wire::PageCursor::at(name, index);
      break;
    }
  }
  exchange.respond(response);
}

}  // namespace regent
