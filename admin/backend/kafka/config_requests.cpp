#include "admin/backend/kafka/config_requests.h"

#include "admin/backend/kafka/propagation.h"
#include "admin/rules/config_values.h"
#include "cluster/base/text.h"
#include "cluster/wire/incremental_alter_configs.h"

namespace regent {
namespace {

/// Keeps a reply near a megabyte, and a change well within what a controller commits at once.
constexpr std::size_t resources_per_request = 500;
constexpr Duration broker_configs_wait = 10s;
constexpr Duration zookeeper_wait = 5s;

wire::ResourceType resource_type_of(ConfigScope scope) {
  return scope == ConfigScope::topic ? wire::ResourceType::topic : wire::ResourceType::broker;
}

/// A config change, paired with the DescribeConfigs request that checks whether it has arrived.
struct ConfigChange {
  wire::IncrementalAlterConfigsRequest request;
  wire::DescribeConfigsRequest question;

  void add(ConfigScope scope, const std::string& name, const ConfigEdits& edits) {
    request.resources.push_back({resource_type_of(scope), name});
    question.resources.push_back({resource_type_of(scope), name, std::vector<std::string>()});
    for (const auto& [key, value] : edits) {
      using enum wire::ConfigOperation;
      request.resources.back().configs.push_back({key, value ? set : remove, value});
      question.resources.back().keys->push_back(key);
    }
  }
};

Status status_of(const wire::AlteredResource& altered, ConfigScope scope) {
  return kafka_status(altered.error, "change the configs of " + owner_in_words(scope, altered.name),
                      altered.error_message);
}

/// Kafka hides secret values.
bool shows_value(const KafkaConfig& config, const std::string& value) {
  return !config.value || is_same_config_value(*config.value, value);
}

bool shows_edits(const wire::DescribeConfigsResponse::Resource& resource, ConfigScope scope,
                 const ConfigEdits& edits) {
  if (resource.error != wire::KafkaError::none) return true;
  const ConfigSource own = source_of_overrides(scope);
  return std::ranges::all_of(edits, [&](const auto& edit) {
    const auto found = std::ranges::find(resource.configs, edit.first, &KafkaConfig::name);
    const bool overridden = found != resource.configs.end() && source_of(found->source) == own;
    return edit.second ? overridden && shows_value(*found, *edit.second) : !overridden;
  });
}

}  // namespace

ConfigSource source_of(std::int8_t kafka_source) {
  const bool known = kafka_source >= 1 && kafka_source <= 4;
  return known ? static_cast<ConfigSource>(kafka_source - 1) : ConfigSource::built_in;
}

std::string owner_in_words(ConfigScope scope, const std::string& name) {
  if (scope == ConfigScope::cluster) return "the cluster";
  return fmt::format(fmt::runtime(scope == ConfigScope::topic ? "topic '{}'" : "broker {}"),
                     printable(name));
}

Result<std::vector<wire::DescribeConfigsResponse::Resource>> describe_resources(
    KafkaClient& client, ConfigScope scope, const std::vector<std::string>& names,
    const ConfigKeys& keys) {
  std::vector<wire::DescribeConfigsResponse::Resource> described;
  wire::DescribeConfigsRequest request{.include_synonyms = names.size() == 1};
  for (const std::string& name : names) {
    request.resources.push_back({resource_type_of(scope), name, keys});
    if (request.resources.size() < resources_per_request && &name != &names.back()) continue;
    REGENT_ASSIGN(response, client.ask_any(request));
    std::ranges::move(response.resources, std::back_inserter(described));
    request.resources.clear();
  }
  if (described.size() == names.size()) return described;
  return fail(ErrorCode::failed, "the broker described {} of the {} configs that it was asked for",
              described.size(), names.size());
}

std::map<BrokerId, Result<std::vector<KafkaConfig>>> describe_brokers(KafkaClient& client,
                                                                      const BrokerList& brokers,
                                                                      const ConfigKeys& keys) {
  std::map<BrokerId, wire::DescribeConfigsRequest> requests;
  for (const BrokerId id : brokers) {
    requests[id] = {.resources = {{wire::ResourceType::broker, std::to_string(raw(id)), keys}},
                    .include_synonyms = true};
  }
  std::map<BrokerId, Result<std::vector<KafkaConfig>>> described;
  for (auto& [id, answer] : client.ask_each(requests, {.wait = broker_configs_wait})) {
    if (!answer) {
      described.emplace(id, answer.error());
      continue;
    }
    if (answer->resources.empty()) answer->resources.push_back({wire::KafkaError::invalid_request});
    auto& resource = answer->resources.front();
    if (resource.error == wire::KafkaError::none) {
      described.emplace(id, std::move(resource.configs));
      continue;
    }
    described.emplace(id, kafka_failure(resource.error, fmt::format("read broker {}'s configs", id),
                                        resource.error_message));
  }
  return described;
}

bool reaches_zookeeper(KafkaClient& client, BrokerId broker, const std::string& topic) {
  const wire::DescribeConfigsRequest request{.resources = {{wire::ResourceType::topic, topic}}};
  return client.ask(broker, request, {.wait = zookeeper_wait}).ok();
}

Status check_value_sizes(const ConfigEdits& edits) {
  for (const auto& [key, value] : edits) {
    if (!value || value->size() <= wire::string_limit) continue;
    return fail(ErrorCode::invalid_config, "{} would take {} bytes, and Kafka allows {}",
                printable(key), value->size(), wire::string_limit);
  }
  return {};
}

Status edit_resources(KafkaClient& client, ConfigScope scope,
                      const std::map<std::string, ConfigEdits>& edits, bool may_be_gone) {
  std::vector<ConfigChange> changes;
  for (const auto& [name, own] : edits) {
    if (changes.empty() || changes.back().request.resources.size() == resources_per_request) {
      changes.emplace_back();
    }
    changes.back().add(scope, name, own);
  }
  for (const ConfigChange& change : changes) {
    REGENT_ASSIGN(response, client.ask_any(change.request));
    for (const wire::AlteredResource& altered : response.resources) {
      if (may_be_gone && altered.error == wire::KafkaError::unknown_topic_or_partition) continue;
      REGENT_TRY(status_of(altered, scope));
    }
    std::map<BrokerId, wire::DescribeConfigsRequest> questions;
    for (const auto& entry : client.brokers()) questions[entry.first] = change.question;
    await_brokers(client, std::move(questions), [&](const wire::DescribeConfigsResponse& shown) {
      return std::ranges::all_of(shown.resources, [&](const auto& resource) {
        const auto own = edits.find(resource.name);
        return own == edits.end() || shows_edits(resource, scope, own->second);
      });
    });
  }
  return {};
}

std::map<BrokerId, Status> edit_brokers(KafkaClient& client,
                                        const std::map<BrokerId, ConfigEdits>& edits) {
  std::map<BrokerId, wire::IncrementalAlterConfigsRequest> requests;
  std::map<BrokerId, wire::DescribeConfigsRequest> questions;
  std::map<std::string, const ConfigEdits*> by_name;
  for (const auto& [id, own] : edits) {
    ConfigChange change;
    change.add(ConfigScope::broker, std::to_string(raw(id)), own);
    requests[id] = std::move(change.request);
    questions[id] = std::move(change.question);
    by_name[std::to_string(raw(id))] = &own;
  }
  std::map<BrokerId, Status> outcomes;
  for (const auto& [id, answer] : client.ask_each(requests)) {
    Status& outcome = outcomes[id];
    if (!answer) outcome = answer.error();
    if (answer && !answer->resources.empty()) {
      outcome = status_of(answer->resources.front(), ConfigScope::broker);
    }
    if (!outcome) questions.erase(id);
  }
  await_brokers(client, std::move(questions), [&](const wire::DescribeConfigsResponse& shown) {
    return std::ranges::all_of(shown.resources, [&](const auto& resource) {
      const auto own = by_name.find(resource.name);
      return own == by_name.end() || shows_edits(resource, ConfigScope::broker, *own->second);
    });
  });
  return outcomes;
}

}  // namespace regent
