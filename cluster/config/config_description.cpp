#include "cluster/base/text.h"
#include "cluster/config/config_layers.h"

namespace regent {
namespace {

using EntriesByKey = std::map<std::string, ConfigEntry>;

std::optional<WallTime> expiry_of(const Overrides* overrides, const std::string& key) {
  if (overrides == nullptr) return std::nullopt;
  const auto found = overrides->expiries.find(key);
  return found == overrides->expiries.end() ? std::nullopt : std::optional(found->second.at);
}

ConfigEntry describe_key(const ConfigKey& key, const std::string& shown_as,
                         const ConfigLayers& layers) {
  ConfigEntry entry{.key = shown_as, .read_only = !key.dynamic};
  layers.each_value(key,
                    [&](ConfigSource source, const std::string& name, const std::string& value) {
                      entry.synonyms.push_back({name, value, source});
                      return true;
                    });
  if (entry.synonyms.empty()) return entry;
  const ConfigSynonym& winner = entry.synonyms.front();
  entry.value = in_unit_of(key, winner.key, *winner.value);
  entry.source = winner.source;
  if (winner.source == ConfigSource::topic) entry.expires = expiry_of(layers.topic, winner.key);
  if (winner.source == ConfigSource::broker) entry.expires = expiry_of(layers.broker, winner.key);
  if (winner.source == ConfigSource::cluster) entry.expires = expiry_of(layers.cluster, winner.key);
  return entry;
}

/// Adds the values that the table did not account for: aliases, and keys of other versions.
void add_remaining(EntriesByKey& entries, const ConfigMap& values, ConfigSource source) {
  for (const auto& [key, value] : values) {
    entries.try_emplace(key, ConfigEntry{.key = key,
                                         .value = value,
                                         .source = source,
                                         .read_only = source == ConfigSource::file,
                                         .synonyms = {{key, value, source}}});
  }
}

Result<EntriesByKey> topic_entries(const Metadata& metadata, std::string_view name,
                                   std::optional<BrokerId> viewpoint) {
  const Topic* topic = metadata.topic(name);
  if (topic == nullptr) {
    return fail(ErrorCode::unknown_topic, "Topic '{}' does not exist.", printable(name));
  }
  EntriesByKey entries;
  for (const ConfigKey& key : config_keys()) {
    if (key.topic_name.empty()) continue;
    const BrokerRecord* broker = viewpoint ? metadata.broker(*viewpoint) : nullptr;
    // These are the same for the whole cluster, whichever broker is asked.
    if (is_cleanup_key(key.name) && metadata.cluster.has_safeguards()) {
      broker = cleanup_decider(metadata, key);
    }
    if (key.name == min_isr_key) broker = min_isr_decider(metadata);
    if (key.name == unclean_election_key) broker = unclean_election_decider(metadata);
    entries[key.topic_name] =
        describe_key(key, key.topic_name, ConfigLayers::of(metadata, topic, broker));
  }
  add_remaining(entries, topic->overrides.values, ConfigSource::topic);
  return entries;
}

Result<EntriesByKey> broker_entries(const Metadata& metadata, std::string_view name) {
  const std::optional<std::int64_t> id = parse_integer(name);
  const bool fits = id && *id == static_cast<std::int32_t>(*id);
  const BrokerRecord* broker = fits ? metadata.broker(static_cast<BrokerId>(*id)) : nullptr;
  if (broker == nullptr) {
    return fail(ErrorCode::unknown_broker, "Broker '{}' does not exist.", printable(name));
  }
  EntriesByKey entries;
  ConfigMap file = broker->file_configs;
  if (!broker->admin_url.empty()) file[std::string(admin_url_key)] = broker->admin_url;
  if (!file.contains("node.id")) file.try_emplace("broker.id", std::to_string(*id));
  ConfigLayers layers = ConfigLayers::of(metadata, nullptr, broker);
  layers.file = &file;
  for (const ConfigKey& key : config_keys()) {
    if (!key.name.empty()) entries[key.name] = describe_key(key, key.name, layers);
  }
  add_remaining(entries, broker->overrides.values, ConfigSource::broker);
  add_remaining(entries, file, ConfigSource::file);
  return entries;
}

EntriesByKey cluster_entries(const Metadata& metadata) {
  EntriesByKey entries;
  add_remaining(entries, metadata.cluster.overrides.values, ConfigSource::cluster);
  for (auto& [key, entry] : entries) entry.expires = expiry_of(&metadata.cluster.overrides, key);
  return entries;
}

}  // namespace

Result<std::vector<ConfigEntry>> describe_configs(const Metadata& metadata, ConfigScope scope,
                                                  std::string_view name,
                                                  std::optional<BrokerId> viewpoint) {
  REGENT_ASSIGN(entries, scope == ConfigScope::topic    ? topic_entries(metadata, name, viewpoint)
                         : scope == ConfigScope::broker ? broker_entries(metadata, name)
                                                        : cluster_entries(metadata));
  std::vector<ConfigEntry> sorted;
  sorted.reserve(entries.size());
  for (auto& entry : entries) sorted.push_back(std::move(entry.second));
  return sorted;
}

}  // namespace regent
