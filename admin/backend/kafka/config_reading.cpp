// The configs that go into a snapshot, and those that `configs --describe` shows.

#include "admin/backend/kafka/config_requests.h"
#include "admin/backend/kafka/throttles.h"
#include "admin/rules/draining.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"

namespace regent {
namespace {

constexpr std::string_view authorizer_key = "authorizer.class.name";

ConfigKeys brief_topic_keys() {
  return std::vector{std::string(min_isr_key), std::string(unclean_election_key),
                     throttle_sides[0].list_key, throttle_sides[1].list_key};
}

ConfigKeys broker_keys_for(const SnapshotRequest& request) {
  if (!request.brief && !request.topics_only) return std::nullopt;
  std::vector<std::string> keys{std::string(authorizer_key), "remote.log.storage.system.enable"};
  for (const ConfigKey& key : config_keys()) {
    if (request.topics_only && key.topic_name.empty() && key.name != rehearsed_kafka_key) continue;
    if (!key.name.empty()) keys.push_back(key.name);
    for (const KeyAlias& alias : key.aliases) keys.push_back(alias.name);
  }
  return keys;
}

/// Broker configs hold credentials, and not only under keys that Kafka marks sensitive. So a
/// snapshot keeps only the keys that Regent also has, none of which is secret, and any other key
/// whose value is a number or a boolean.
bool is_shareable(const KafkaConfig& config, const std::string& value) {
  if (config.is_sensitive) return false;
  return find_broker_key(config.name) != nullptr || parse_integer(value) || value == "true" ||
         value == "false";
}

void file_broker_config(BrokerRecord& broker, const KafkaConfig& config) {
  // Read the synonyms: unlike the effective value, they show the file's value under an override.
  std::vector synonyms = config.synonyms;
  if (synonyms.empty()) synonyms.push_back({config.name, config.value, config.source});
  const auto& last = synonyms.back();
  const bool knows_default =
      source_of(last.source) == ConfigSource::built_in && find_broker_key(config.name) == nullptr;
  for (const auto& [name, value, source] : synonyms) {
    if (!value || name != config.name || !is_shareable(config, *value)) continue;
    if (source_of(source) == ConfigSource::broker) broker.overrides.values[name] = *value;
    // A file that spells out a default would otherwise seem to differ from one that does not.
    if (knows_default && value == last.value) continue;
    if (source_of(source) == ConfigSource::file) broker.file_configs[name] = *value;
  }
}

/// Returns whether the cluster may have ACLs.
Result<bool> read_broker_configs(KafkaSession& session, Snapshot& snapshot,
                                 const BrokersConfigs& answers) {
  Metadata& metadata = snapshot.metadata;
  bool has_acls = false;
  for (const auto& [id, configs] : answers) {
    if (!configs && configs.error().code != ErrorCode::not_authorized) {
      snapshot.unreachable.push_back(id);
      continue;
    }
    if (!snapshot.answered_by) snapshot.answered_by = id;
    if (!configs) {
      withhold(session, snapshot, Withheld::broker_configs);
      continue;
    }
    for (const KafkaConfig& config : *configs) {
      file_broker_config(metadata.brokers.at(id), config);
      if (config.name == authorizer_key && !config.value.value_or("").empty()) has_acls = true;
    }
  }
  if (snapshot.withheld.contains(Withheld::broker_configs)) return true;
  REGENT_ASSIGN(defaults,
                describe_resources(session.client(), ConfigScope::cluster, {""}, std::nullopt));
  for (const KafkaConfig& config : defaults.front().configs) {
    if (const auto marked = broker_marked_by(config.name)) {
      if (metadata.brokers.contains(*marked)) metadata.brokers.at(*marked).drained = true;
      continue;
    }
    if (!config.value || !is_shareable(config, *config.value)) continue;
    metadata.cluster.overrides.values[config.name] = *config.value;
  }
  return has_acls;
}

/// Fills in min ISR and unclean election from topics' inherited values, for unreadable brokers.
void take_inherited(Snapshot& snapshot, const std::map<std::string, KafkaConfig>& inherited) {
  const bool denied = snapshot.withheld.contains(Withheld::broker_configs);
  for (const auto& [key, config] : inherited) {
    if (source_of(config.source) == ConfigSource::cluster) {
      snapshot.metadata.cluster.overrides.values[key] = *config.value;
      continue;
    }
    for (const BrokerId id : denied ? snapshot.metadata.live_brokers() : snapshot.unreachable) {
      snapshot.metadata.brokers.at(id).file_configs[key] = *config.value;
    }
  }
}

Status read_topic_configs(KafkaSession& session, Snapshot& snapshot, bool brief) {
  Metadata& metadata = snapshot.metadata;
  std::vector<std::string> names;
  names.reserve(metadata.topics.size());
  for (const auto& entry : metadata.topics) names.push_back(entry.first);
  REGENT_ASSIGN(described, describe_resources(session.client(), ConfigScope::topic, names,
                                              brief ? brief_topic_keys() : std::nullopt));
  std::map<std::string, KafkaConfig> inherited;
  for (const auto& resource : described) {
    const auto topic = metadata.topics.find(resource.name);
    if (topic == metadata.topics.end()) continue;
    if (resource.error == wire::KafkaError::topic_authorization_failed) {
      withhold(session, snapshot, Withheld::topic_configs);
    } else if (resource.error == wire::KafkaError::unknown_topic_or_partition) {
      metadata.topic_names.erase(topic->second.id);
      metadata.topics.erase(topic);
      continue;
    } else {
      REGENT_TRY(
          kafka_status(resource.error,
                       "read the configs of " + owner_in_words(ConfigScope::topic, resource.name),
                       resource.error_message));
    }
    for (const KafkaConfig& config : resource.configs) {
      const ConfigSource source = source_of(config.source);
      if (config.is_sensitive || !config.value || source == ConfigSource::built_in) continue;
      if (source == ConfigSource::topic) {
        topic->second.overrides.values[config.name] = *config.value;
      } else if (config.name == min_isr_key || config.name == unclean_election_key) {
        inherited[config.name] = config;
      }
    }
  }
  take_inherited(snapshot, inherited);
  return {};
}

Result<std::vector<KafkaConfig>> all_configs_of(KafkaClient& client, ConfigScope scope,
                                                const std::string& name) {
  if (scope == ConfigScope::broker) {
    const auto number = parse_integer(name);
    if (!number || *number < 0 || *number != static_cast<std::int32_t>(*number)) {
      return fail(ErrorCode::invalid_usage, "'{}' is not a broker id.", printable(name));
    }
    const auto id = static_cast<BrokerId>(*number);
    Result<std::vector<KafkaConfig>> configs = describe_brokers(client, {id}, std::nullopt).at(id);
    if (configs || configs.error().code != ErrorCode::broker_down) return configs;
    return fail(ErrorCode::broker_down, "{}; on Apache Kafka only a broker itself has its configs",
                configs.error().message);
  }
  REGENT_ASSIGN(described, describe_resources(client, scope, {name}, std::nullopt));
  auto& resource = described.front();
  REGENT_TRY(kafka_status(resource.error, "read the configs of " + owner_in_words(scope, name)));
  return std::move(resource.configs);
}

}  // namespace

BrokersConfigs ask_broker_configs(KafkaClient& client, const BrokerList& brokers,
                                  const SnapshotRequest& request) {
  return describe_brokers(client, brokers, broker_keys_for(request));
}

Result<bool> read_configs(KafkaSession& session, Snapshot& snapshot, const SnapshotRequest& request,
                          BrokersConfigs asked) {
  BrokerList to_ask = snapshot.metadata.live_brokers();
  std::erase_if(asked, [&](const auto& entry) { return !contains(to_ask, entry.first); });
  std::erase_if(to_ask, [&](BrokerId id) { return asked.contains(id); });
  if (!to_ask.empty()) asked.merge(ask_broker_configs(session.client(), to_ask, request));
  REGENT_ASSIGN(has_acls, read_broker_configs(session, snapshot, asked));
  const auto& topics = snapshot.metadata.topics;
  if (!snapshot.kraft && snapshot.answered_by && !topics.empty() &&
      !reaches_zookeeper(session.client(), *snapshot.answered_by, topics.begin()->first)) {
    session.warn("ZooKeeper does not answer, so the topics' configs are left out");
    snapshot.stale = true;
    snapshot.controller.reset();
    return has_acls;
  }
  REGENT_TRY(read_topic_configs(session, snapshot, request.brief && topics.size() > 1));
  return has_acls;
}

Result<std::vector<ConfigEntry>> describe_kafka_configs(KafkaClient& client, ConfigScope scope,
                                                        const std::string& name) {
  REGENT_ASSIGN(configs, all_configs_of(client, scope, name));
  std::vector<ConfigEntry> entries;
  for (const KafkaConfig& config : configs) {
    const auto shown = [&](const auto& value) {
      return config.is_sensitive ? std::nullopt : value;
    };
    ConfigEntry& entry = entries.emplace_back(
        ConfigEntry{config.name, shown(config.value), source_of(config.source), config.read_only});
    for (const auto& synonym : config.synonyms) {
      entry.synonyms.push_back({synonym.name, shown(synonym.value), source_of(synonym.source)});
    }
  }
  std::ranges::sort(entries, {}, &ConfigEntry::key);
  return entries;
}

}  // namespace regent
