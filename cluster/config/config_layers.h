#pragma once

// How a key's value is found. settings.h is what the rest of the code uses.

#include "cluster/config/config_keys.h"
#include "cluster/config/settings.h"

namespace regent {

/// The places that can set a key, strongest first. Any of them may be absent.
struct ConfigLayers {
  const Overrides* topic = nullptr;
  const Overrides* broker = nullptr;
  const Overrides* cluster = nullptr;
  const ConfigMap* file = nullptr;
  /// The cluster-wide values from agreed_cleanup_keys(). Only a topic's own value beats them.
  const ConfigMap* agreed = nullptr;

  static ConfigLayers of(const Metadata& metadata, const Topic* topic, const BrokerRecord* broker) {
    return {topic != nullptr ? &topic->overrides : nullptr,
            broker != nullptr ? &broker->overrides : nullptr, &metadata.cluster.overrides,
            broker != nullptr ? &broker->file_configs : nullptr};
  }

  /// Calls `visit(source, name, value)` for each place that sets `key`, the winner first and the
  /// default last, until it returns false.
  void each_value(const ConfigKey& key, auto&& visit) const {
    const auto offer = [&](ConfigSource source, const ConfigMap& values, const std::string& name) {
      const auto found = values.find(name);
      return found == values.end() || visit(source, name, found->second);
    };
    if (topic != nullptr && !offer(ConfigSource::topic, topic->values, key.topic_name)) return;
    if (agreed != nullptr && !offer(ConfigSource::cluster, *agreed, key.name)) return;
    if (broker != nullptr && !offer(ConfigSource::broker, broker->values, key.name)) return;
    if (cluster != nullptr && !offer(ConfigSource::cluster, cluster->values, key.name)) return;
    if (file != nullptr) {
      if (!offer(ConfigSource::file, *file, key.name)) return;
      for (const KeyAlias& alias : key.aliases) {
        if (!offer(ConfigSource::file, *file, alias.name)) return;
      }
    }
    if (topic != nullptr && topic->defaults.contains(key.topic_name)) {
      offer(ConfigSource::built_in, topic->defaults, key.topic_name);
    } else if (key.built_in) {
      visit(ConfigSource::built_in, key.name.empty() ? key.topic_name : key.name, *key.built_in);
    }
  }
};

/// The broker whose value of min ISR, or of unclean election, holds for every topic that does not
/// set its own (see TopicPolicy). nullptr when no broker has a say.
const BrokerRecord* min_isr_decider(const Metadata& metadata);
const BrokerRecord* unclean_election_decider(const Metadata& metadata);

/// Whether the key is one of agreed_cleanup_keys().
bool is_cleanup_key(std::string_view name);
/// The broker whose value of a cleanup key retains the most data.
const BrokerRecord* cleanup_decider(const Metadata& metadata, const ConfigKey& key);

}  // namespace regent
