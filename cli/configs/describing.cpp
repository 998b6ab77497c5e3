#include "cli/configs/entity.h"
#include "cli/framework/format.h"
#include "cli/topics/selection.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

struct DescribedEntity {
  ConfigScope scope = ConfigScope::topic;
  std::string name;
  std::vector<ConfigEntry> configs;
  REGENT_FIELDS(scope, name, configs)
};

std::string_view kafka_source_name(ConfigSource source) {
  switch (source) {
    case ConfigSource::topic:
      return "DYNAMIC_TOPIC_CONFIG";
    case ConfigSource::broker:
      return "DYNAMIC_BROKER_CONFIG";
    case ConfigSource::cluster:
      return "DYNAMIC_DEFAULT_BROKER_CONFIG";
    case ConfigSource::file:
      return "STATIC_BROKER_CONFIG";
    case ConfigSource::built_in:
      break;
  }
  return "DEFAULT_CONFIG";
}

std::vector<DescribedEntity> entities_in(const Metadata& metadata, const ConfigEntity& wanted) {
  if (wanted.name) return {{wanted.scope, *wanted.name}};
  std::vector<DescribedEntity> entities;
  if (wanted.scope == ConfigScope::topic) {
    for (const auto& entry : metadata.topics) entities.push_back({wanted.scope, entry.first});
    return entities;
  }
  for (const auto& entry : metadata.brokers) {
    entities.push_back({wanted.scope, std::to_string(raw(entry.first))});
  }
  entities.push_back({ConfigScope::cluster});
  return entities;
}

void print_entity_configs(Context& context, const DescribedEntity& entity) {
  std::string text = entity.scope == ConfigScope::cluster
                         ? "Default configs for brokers in the cluster are:\n"
                         : fmt::format("{} configs for {} {} are:\n",
                                       context.args().has("--all") ? "All" : "Dynamic",
                                       name_of(entity.scope), printable(entity.name));
  for (const ConfigEntry& entry : entity.configs) {
    std::vector<std::string> synonyms;
    synonyms.reserve(entry.synonyms.size());
    for (const ConfigSynonym& synonym : entry.synonyms) {
      synonyms.push_back(fmt::format("{}:{}={}", kafka_source_name(synonym.source), synonym.key,
                                     synonym.value.value_or("null")));
    }
    text += printable(fmt::format("  {}={} sensitive=false synonyms={{{}}}", entry.key,
                                  entry.value.value_or("null"), join(synonyms, ", ")));
    text += '\n';
  }
  context.write(text);
  for (const ConfigEntry& entry : entity.configs) {
    if (!entry.expires) continue;
    context.note("{} goes back to its earlier value at {}.", printable(entry.key),
                 format_local_time(*entry.expires));
  }
}

}  // namespace

Result<ExitCode> describe_entity_configs(Context& context, const ConfigEntity& entity) {
  // No topic has an empty name, so for brokers the snapshot is small.
  const bool of_topics = entity.scope == ConfigScope::topic;
  REGENT_ASSIGN(snapshot, context.snapshot({.topic = of_topics ? entity.name : ""}));
  REGENT_TRY(require_metadata(snapshot));
  context.note_if_stale(snapshot);

  const bool all = context.args().has("--all");
  std::vector<DescribedEntity> entities = entities_in(snapshot.metadata, entity);
  for (DescribedEntity& each : entities) {
    auto configs = describe_configs(snapshot.metadata, each.scope, each.name, snapshot.answered_by);
    if (!configs && context.is_twin() && !all && !context.json()) {
      context.print("The {} '{}' doesn't exist and doesn't have dynamic config.",
                    name_of(each.scope), printable(each.name));
      return ExitCode::ok;
    }
    if (!configs && of_topics) REGENT_TRY(require_topic(context, snapshot, each.name));
    REGENT_TRY(configs);
    each.configs = *std::move(configs);
    if (!all) keep_overrides_only(each.configs, each.scope);
  }
  if (context.json()) {
    Json document = {{"action", "describe"}, {"stale", snapshot.stale}};
    document["entities"] = as_json(entities);
    context.print_json(document);
  }
  for (const DescribedEntity& each : entities) print_entity_configs(context, each);
  return ExitCode::ok;
}

void keep_overrides_only(std::vector<ConfigEntry>& entries, ConfigScope scope) {
  const ConfigSource own = scope == ConfigScope::topic    ? ConfigSource::topic
                           : scope == ConfigScope::broker ? ConfigSource::broker
                                                          : ConfigSource::cluster;
  std::erase_if(entries, [&](const ConfigEntry& entry) { return entry.source != own; });
}

}  // namespace regent
