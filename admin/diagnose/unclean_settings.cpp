#include "admin/diagnose/unclean_settings.h"

#include "cluster/base/text.h"
#include "cluster/model/config_layers.h"

namespace regent {
namespace {

UncleanSetting unclean_setting_in(const ConfigLayers& layers) {
  UncleanSetting setting;
  layers.each_value(*find_topic_key(unclean_election_key),
                    [&](ConfigSource source, const std::string& key, const std::string& value) {
                      setting.enabled = lower_case(value) == "true";
                      setting.source = source;
                      const Overrides* owner = source == ConfigSource::topic     ? layers.topic
                                               : source == ConfigSource::cluster ? layers.cluster
                                                                                 : nullptr;
                      if (owner != nullptr && owner->expiries.contains(key)) {
                        setting.expires = owner->expiries.at(key).at;
                      }
                      return false;
                    });
  return setting;
}

}  // namespace

UncleanSetting unclean_setting(const Metadata& metadata, const std::optional<std::string>& topic) {
  UncleanSetting setting = unclean_setting_in(ConfigLayers::of(
      metadata, topic ? metadata.topic(*topic) : nullptr, unclean_election_decider(metadata)));
  setting.topic = topic;
  return setting;
}

std::vector<UncleanSetting> unclean_overrides(const Metadata& metadata) {
  std::vector<UncleanSetting> settings = unclean_settings(metadata);
  std::erase_if(settings, [](const auto& own) { return own.source != ConfigSource::topic; });
  settings.insert(settings.begin(), unclean_setting(metadata, std::nullopt));
  return settings;
}

std::vector<UncleanSetting> unclean_settings(const Metadata& metadata) {
  const BrokerRecord* decider = unclean_election_decider(metadata);
  std::vector<UncleanSetting> settings;
  for (const auto& [name, topic] : metadata.topics) {
    settings.push_back(unclean_setting_in(ConfigLayers::of(metadata, &topic, decider)));
    settings.back().topic = name;
  }
  return settings;
}

std::string_view describe_source(ConfigSource source) {
  switch (source) {
    case ConfigSource::topic:
      return "the topic's own setting";
    case ConfigSource::broker:
      return "a broker's override";
    case ConfigSource::cluster:
      return "the cluster-wide setting";
    case ConfigSource::file:
      return "the brokers' files";
    default:
      return "the built-in default";
  }
}

AlterConfigs switching_unclean_off(const Metadata& metadata,
                                   const std::optional<std::string>& topic) {
  bool on_beneath = false;
  if (topic) {
    const UncleanSetting inherited = unclean_setting(metadata, std::nullopt);
    on_beneath = inherited.enabled || inherited.expires;
  } else {
    // Any one file counts: it decides once the brokers that disagree with it are down.
    for (const auto& [id, broker] : metadata.brokers) {
      on_beneath = on_beneath || unclean_setting_in({.file = &broker.file_configs}).enabled;
    }
  }
  AlterConfigs request{topic ? ConfigScope::topic : ConfigScope::cluster, topic.value_or("")};
  if (on_beneath) {
    request.set[std::string(unclean_election_key)] = "false";
  } else {
    request.remove.emplace_back(unclean_election_key);
  }
  return request;
}

}  // namespace regent
