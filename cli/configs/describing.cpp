#include "admin/rules/rules.h"
#include "cli/configs/configs.h"
#include "cli/framework/checks.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

struct DescribedEntity {
  ConfigScope scope = ConfigScope::topic;
  std::string name;
  std::vector<ConfigEntry> configs;
  REGENT_FIELDS(scope, name, configs)
};

std::string_view kafka_source_name(ConfigSource source) {
  if (source == ConfigSource::topic) return "DYNAMIC_TOPIC_CONFIG";
  if (source == ConfigSource::broker) return "DYNAMIC_BROKER_CONFIG";
  if (source == ConfigSource::cluster) return "DYNAMIC_DEFAULT_BROKER_CONFIG";
  return source == ConfigSource::file ? "STATIC_BROKER_CONFIG" : "DEFAULT_CONFIG";
}

std::vector<DescribedEntity> entities_in(const Snapshot& snapshot, const ConfigEntity& wanted) {
  const Metadata& metadata = snapshot.metadata;
  if (wanted.name) return {{wanted.scope, *wanted.name}};
  std::vector<DescribedEntity> entities;
  if (wanted.scope == ConfigScope::topic) {
    for (const auto& entry : metadata.topics) entities.push_back({wanted.scope, entry.first});
    return entities;
  }
  for (const auto& entry : metadata.brokers) {
    if (!entry.second.is_up() && !rules_of(snapshot)->behaviour().remembers_down_brokers) continue;
    entities.push_back({wanted.scope, std::to_string(raw(entry.first))});
  }
  entities.push_back({ConfigScope::cluster});
  return entities;
}

std::string configs_heading(const Context& context, const DescribedEntity& entity) {
  if (entity.scope == ConfigScope::cluster) {
    return "Default configs for brokers in the cluster are:\n";
  }
  return fmt::format("{} configs for {} {} are:\n",
                     context.has(config_flags::all) ? "All" : "Dynamic", name_of(entity.scope),
                     printable(entity.name));
}

/// A key that is set but has no value is a secret, which the broker withholds.
bool is_withheld(const ConfigEntry& entry) {
  return !entry.value && entry.source != ConfigSource::built_in;
}

std::string configs_table(const DescribedEntity& entity) {
  if (entity.configs.empty()) return "  none\n";
  Rows rows{{"KEY", "SET BY", "VALUE"}};
  for (const ConfigEntry& entry : entity.configs) {
    rows.push_back(
        {entry.key,
         entry.source == ConfigSource::built_in ? "default" : std::string(name_of(entry.source)),
         entry.value.value_or(is_withheld(entry) ? "(secret)" : "(none)")});
  }
  return format_table(rows, "  ");
}

std::string kafka_config_lines(const ConfigsDialect& dialect, const DescribedEntity& entity) {
  std::string text;
  for (const ConfigEntry& entry : entity.configs) {
    std::vector<std::string> synonyms;
    synonyms.reserve(entry.synonyms.size());
    for (const ConfigSynonym& synonym : entry.synonyms) {
      if (!dialect.shows(synonym)) continue;
      synonyms.push_back(fmt::format("{}:{}={}", kafka_source_name(synonym.source), synonym.key,
                                     synonym.value.value_or("null")));
    }
    text += printable(fmt::format("  {}={} sensitive={} synonyms={{{}}}", entry.key,
                                  entry.value.value_or("null"), is_withheld(entry),
                                  join(synonyms, ", ")));
    text += '\n';
  }
  return text;
}

void print_entity_configs(Context& context, const ConfigsDialect& dialect,
                          const DescribedEntity& entity) {
  context.write(configs_heading(context, entity) +
                (context.screen() ? configs_table(entity) : kafka_config_lines(dialect, entity)));
  for (const ConfigEntry& entry : entity.configs) {
    if (!entry.expires) continue;
    context.note("{} goes back to its earlier value at {}.", printable(entry.key),
                 format_local_time(*entry.expires));
  }
}

/// Apache Kafka has keys and defaults that Regent does not know, so it is asked itself.
Result<std::vector<ConfigEntry>> configs_of(Context& context, const Snapshot& snapshot,
                                            const DescribedEntity& entity) {
  if (snapshot.is_kafka() && !context.offline()) {
    REGENT_ASSIGN(backend, context.backend());
    return backend->describe_configs(entity.scope, entity.name);
  }
  if (snapshot.is_kafka() && context.has(config_flags::all)) {
    return fail(ErrorCode::unsupported, "a snapshot of Apache Kafka does not hold its defaults");
  }
  return describe_configs(snapshot.metadata, entity.scope, entity.name, snapshot.answered_by);
}

}  // namespace

Result<ExitCode> describe_entity_configs(Context& context, const ConfigsDialect& dialect,
                                         const ConfigEntity& entity) {
  const bool of_topics = entity.scope == ConfigScope::topic;
  REGENT_ASSIGN(snapshot, context.snapshot(of_topics ? SnapshotRequest{.topic = entity.name}
                                                     : without_topics()));
  REGENT_TRY(require_metadata(snapshot));
  context.note_if_stale(snapshot);

  const bool all = context.has(config_flags::all);
  std::vector<DescribedEntity> entities = entities_in(snapshot, entity);
  for (DescribedEntity& each : entities) {
    auto configs = configs_of(context, snapshot, each);
    const bool missing = !configs && (configs.error().code == ErrorCode::unknown_topic ||
                                      configs.error().code == ErrorCode::unknown_broker);
    if (missing) dialect.print_missing(context, configs_heading(context, each));
    if (missing && of_topics) REGENT_TRY(require_topic(context, snapshot, each.name));
    REGENT_TRY(configs);
    each.configs = *std::move(configs);
    if (!all) keep_overrides_only(each.configs, each.scope);
  }
  if (context.json()) {
    context.print_json(
        {{"action", "describe"}, {"stale", snapshot.stale}, {"entities", as_json(entities)}});
  }
  for (const DescribedEntity& each : entities) print_entity_configs(context, dialect, each);
  return ExitCode::ok;
}

void keep_overrides_only(std::vector<ConfigEntry>& entries, ConfigScope scope) {
  const ConfigSource own = source_of_overrides(scope);
  std::erase_if(entries, [&](const ConfigEntry& entry) { return entry.source != own; });
}

}  // namespace regent
