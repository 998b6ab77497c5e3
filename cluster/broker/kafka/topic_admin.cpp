#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/broker/kafka/config_terms.h"
#include "cluster/broker/kafka/forwarding.h"
#include "cluster/broker/kafka/repeats.h"

namespace regent {
namespace {

using CreatedTopic = wire::CreateTopicsResponse::Topic;

Result<CreateTopic> as_creation(const wire::CreateTopicsRequest::Topic& wanted, bool dry_run) {
  CreateTopic request{.topic = wanted.name, .dry_run = dry_run};
  if (wanted.partitions != -1) request.partitions = wanted.partitions;
  if (wanted.replication_factor != -1) request.replication_factor = wanted.replication_factor;
  request.assignment.resize(wanted.assignment.size());
  for (const auto& [index, replicas] : wanted.assignment) {
    if (index < 0 || index >= std::ssize(request.assignment) ||
        !request.assignment[index].empty()) {
      return fail(ErrorCode::invalid_assignment,
                  "The assignment must list partitions 0 to {}, each once.",
                  request.assignment.size() - 1);
    }
    request.assignment[index] = replicas;
  }
  for (const auto& [key, value] : wanted.configs) {
    if (!value) return fail(ErrorCode::invalid_config, "{} has no value.", key);
    request.configs[key] = *value;
  }
  return request;
}

void describe_created(CreatedTopic& answer, const BrokerContext& context, const TopicLayout& layout,
                      const ConfigMap& configs) {
  answer.partitions = static_cast<std::int32_t>(layout.assignment.size());
  answer.replication_factor = static_cast<std::int16_t>(layout.assignment.front().size());
  // After a dry run there is no such topic to describe, so one is made up.
  Metadata preview{.cluster = context.metadata.cluster, .brokers = context.metadata.brokers};
  const Topic* created = context.metadata.topic(layout.id);
  preview.topics[layout.topic].overrides =
      created != nullptr ? created->overrides : Overrides{configs};
  answer.configs.emplace();
  const auto entries = describe_configs(preview, ConfigScope::topic, layout.topic, context.self());
  for (const ConfigEntry& entry : *entries) {
    answer.configs->push_back(
        {entry.key, entry.value, entry.read_only, source_number(entry.source)});
  }
}

/// As in Kafka, a topic that a request names twice is left alone, and answered once.
void refuse_as_repeated(auto& answer) {
  answer.error = wire::KafkaError::invalid_request;
  answer.error_message = "Duplicate topic name.";
}

constexpr auto name_of_entry = [](const auto& entry) { return entry.name; };

std::int64_t partitions_asked(const wire::CreateTopicsRequest& request, std::int32_t by_default) {
  std::int64_t total = 0;
  for (const auto& wanted : request.topics) {
    const std::int32_t count = wanted.partitions == -1 ? by_default : wanted.partitions;
    total += wanted.assignment.empty() ? std::max(count, 0) : std::ssize(wanted.assignment);
  }
  return total;
}

/// Refuses a deletion as Kafka's controller does, telling no more of the topic than Describe
/// allows.
bool refuse_deletion(const Exchange& exchange, wire::DeleteTopicsResponse::Topic& answer,
                     const Topic* topic) {
  const Permissions& permissions = exchange.permissions();
  if (permissions.allow_on_cluster(AclOperation::delete_resource) ||
      (!answer.name && topic == nullptr))
    return false;
  const std::string name = answer.name ? *answer.name : topic->name;
  const bool visible = permissions.allow_on_topic(AclOperation::describe, name);
  if (exchange.may(AclOperation::delete_resource, ResourceKind::topic, name) &&
      (visible || !answer.name))
    return false;
  if (visible) answer.name = name;
  answer.error = visible && topic == nullptr ? wire::KafkaError::unknown_topic_or_partition
                                             : wire::KafkaError::topic_authorization_failed;
  return true;
}

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::CreateTopicsRequest& request) {
  auto& forwarding = Forwarding<wire::CreateTopicsResponse>::begin(services, exchange);
  forwarding.response.topics.reserve(request.topics.size());
  const Status allowed =
      check_admin_size(request.topics.size(),
                       partitions_asked(request, services.context.settings.default_partitions));
  const auto repeated = repeated_keys(request.topics, name_of_entry);
  for (const auto& wanted : without_repeats(request.topics, name_of_entry)) {
    CreatedTopic& answer = forwarding.response.topics.emplace_back(CreatedTopic{wanted.name});
    if (repeated.contains(wanted.name)) {
      refuse_as_repeated(answer);
      continue;
    }
    const Result<CreateTopic> creation =
        allowed ? as_creation(wanted, request.validate_only) : allowed.error();
    if (!creation) {
      set_error(answer, creation.error());
      continue;
    }
    forwarding.ask(*creation, [&services, &exchange, &answer,
                               configs = creation->configs](const Result<TopicLayout>& layout) {
      if (!layout) return set_error(answer, layout.error());
      answer.id = layout->id;
      if (exchange.permissions().allow_on_topic(AclOperation::describe_configs, answer.name)) {
        describe_created(answer, services.context, *layout, configs);
      } else {
        answer.configs_error = wire::KafkaError::topic_authorization_failed;
      }
    });
  }
  forwarding.respond_when_answered();
}

void handle(KafkaServices& services, Exchange& exchange,
            const wire::CreatePartitionsRequest& request) {
  using Response = wire::CreatePartitionsResponse;
  auto& forwarding = Forwarding<Response>::begin(services, exchange);
  forwarding.response.topics.reserve(request.topics.size());
  std::int64_t partitions = 0;
  for (const auto& wanted : request.topics) partitions += std::max(wanted.partitions, 0);
  const Status allowed = check_admin_size(request.topics.size(), partitions);
  const auto repeated = repeated_keys(request.topics, name_of_entry);
  for (const auto& wanted : without_repeats(request.topics, name_of_entry)) {
    auto& answer = forwarding.response.topics.emplace_back(Response::Topic{wanted.name});
    if (repeated.contains(wanted.name)) {
      refuse_as_repeated(answer);
      continue;
    }
    if (!allowed) {
      set_error(answer, allowed.error());
      continue;
    }
    AddPartitions growth{wanted.name, wanted.partitions, {}, request.validate_only};
    if (wanted.assignment) {
      for (const auto& placed : *wanted.assignment) growth.assignment.push_back(placed.replicas);
    }
    forwarding.ask_for(answer, std::move(growth));
  }
  forwarding.respond_when_answered();
}

void handle(KafkaServices& services, Exchange& exchange, const wire::DeleteTopicsRequest& request) {
  auto& forwarding = Forwarding<wire::DeleteTopicsResponse>::begin(services, exchange);
  auto& answers = forwarding.response.topics;
  for (const std::string& name : request.names) answers.push_back({name});
  for (const auto& [name, id] : request.topics) answers.push_back({name, id});

  const Metadata& metadata = services.context.metadata;
  const Status allowed = check_admin_size(answers.size());
  // A topic may be listed twice: once by name and once by id.
  const auto target = [&](const auto& answer) {
    const Topic* topic = answer.name ? nullptr : metadata.topic(answer.id);
    // Calling the two a repeat would tell which name an id has.
    const bool resolves = topic != nullptr && exchange.permissions().allow_on_topic_or_cluster(
                                                  AclOperation::delete_resource, topic->name);
    return resolves ? std::pair(std::optional(topic->name), TopicId{})
                    : std::pair(answer.name, answer.id);
  };
  const auto repeated = repeated_keys(answers, target);
  answers = without_repeats(std::move(answers), target);
  for (auto& answer : answers) {
    if (repeated.contains(target(answer))) {
      refuse_as_repeated(answer);
      continue;
    }
    if (!allowed) {
      set_error(answer, allowed.error());
      continue;
    }
    const Topic* topic = answer.name ? metadata.topic(*answer.name) : metadata.topic(answer.id);
    if (refuse_deletion(exchange, answer, topic)) continue;
    DeleteTopics deletion;
    if (!answer.name) deletion.ids = {answer.id};
    if (topic != nullptr) answer = {topic->name, topic->id};
    if (!answer.name) {
      answer.error = wire::KafkaError::unknown_topic_id;
      continue;
    }
    deletion.topics = {*answer.name};
    forwarding.ask(std::move(deletion), [&answer](const Result<Done>& deleted) {
      if (deleted) return;
      set_error(answer, deleted.error());
      if (deleted.error().code == ErrorCode::unsafe) {
        answer.error = wire::KafkaError::topic_deletion_disabled;
      }
    });
  }
  forwarding.respond_when_answered();
}

}  // namespace regent
