#include <algorithm>

#include "cluster/broker/kafka/config_terms.h"
#include "cluster/broker/kafka/handlers.h"
#include "cluster/broker/kafka/repeats.h"

namespace regent {
namespace {

using ConfigsAsked = wire::DescribeConfigsRequest::Resource;
using ConfigsAnswer = wire::DescribeConfigsResponse::Resource;

/// The estimated memory for the answer about one topic.
constexpr std::size_t resource_bytes = 4 * kibibyte;

bool asks_for(const ConfigsAsked& asked, std::string_view key) {
  return asked.keys && std::find(asked.keys->begin(), asked.keys->end(), key) != asked.keys->end();
}

Result<std::vector<ConfigEntry>> entries_for(const BrokerContext& context,
                                             const ConfigsAsked& asked) {
  REGENT_ASSIGN(scope, config_scope_of(asked.type, asked.name));
  // This is how tools find the admin API, so it must work with no controller and no metadata.
  const bool about_us =
      scope == ConfigScope::cluster ||
      (scope == ConfigScope::broker && asked.name == std::to_string(raw(context.self())));
  if (about_us && asks_for(asked, admin_url_key) && asked.keys->size() == 1) {
    // A rehearsal hides the admin URL, so that the tools treat the cluster as Apache Kafka.
    if (context.config.file.contains(std::string(rehearsed_kafka_key))) {
      return std::vector<ConfigEntry>();
    }
    return std::vector<ConfigEntry>{
        {std::string(admin_url_key), context.config.admin_url, ConfigSource::file, true}};
  }
  return describe_configs(context.metadata, scope, asked.name, context.self());
}

ConfigsAnswer describe_resource(const BrokerContext& context, const ConfigsAsked& asked,
                                bool with_synonyms) {
  ConfigsAnswer answer{.type = asked.type, .name = asked.name};
  const auto entries = entries_for(context, asked);
  if (!entries) {
    answer.error = entries.error().code == ErrorCode::unknown_topic
                       ? wire::KafkaError::unknown_topic_or_partition
                       : wire::KafkaError::invalid_request;
    answer.error_message = entries.error().message;
    return answer;
  }
  for (const ConfigEntry& entry : *entries) {
    if (asked.keys && !asked.keys->empty() && !asks_for(asked, entry.key)) continue;
    auto& config = answer.configs.emplace_back(wire::DescribeConfigsResponse::Config{
        entry.key, entry.value, entry.read_only, source_number(entry.source)});
    if (!with_synonyms) continue;
    for (const ConfigSynonym& synonym : entry.synonyms) {
      config.synonyms.push_back({synonym.key, synonym.value, source_number(synonym.source)});
    }
  }
  return answer;
}

}  // namespace

void handle(KafkaServices& services, Exchange& exchange,
            const wire::DescribeConfigsRequest& request) {
  const auto key_of = [](const ConfigsAsked& asked) {
    return resource_key(asked.type, asked.name);
  };
  answer_in_turns<wire::DescribeConfigsResponse>(
      services, exchange, without_repeats(request.resources, key_of),
      [&services, synonyms = request.include_synonyms](const ConfigsAsked& asked, auto& response) {
        response.resources.push_back(describe_resource(services.context, asked, synonyms));
      },
      resource_bytes);
}

}  // namespace regent
