#include "admin/diagnose/unclean_settings.h"

#include "admin/rules/rules.h"
#include "cluster/base/text.h"
#include "cluster/config/config_layers.h"

namespace regent {
namespace {

UncleanSetting unclean_setting_in(const ConfigLayers& layers) {
  UncleanSetting setting;
  layers.each_value(*find_topic_key(unclean_election_key),
                    [&](ConfigSource source, const std::string& key, const std::string& value) {
                      setting.is_asked_for = lower_case(value) == "true";
                      setting.enabled = setting.is_asked_for;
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

/// Reads the settings of many topics by one snapshot's rules.
class UncleanReader {
 public:
  explicit UncleanReader(const Snapshot& snapshot) : metadata_(snapshot.metadata) {
    const auto rules = rules_of(snapshot);
    decider_ = rules->unclean_decider();
    is_heeded_ = rules->behaviour().automatic_unclean != AutomaticUnclean::never;
    // Brokers' files are a hint, since controllers are often given the same file.
    for (const auto& [id, broker] : metadata_.brokers) {
      const UncleanSetting own = unclean_setting_in({.file = &broker.file_configs});
      in_some_file_ = in_some_file_ || own.is_asked_for;
    }
  }

  bool is_in_some_file() const { return in_some_file_; }

  UncleanSetting read(const Topic* topic) const {
    UncleanSetting setting =
        unclean_setting_in(ConfigLayers::of(metadata_, topic, decider_.broker));
    if (topic != nullptr) setting.topic = topic->name;
    if (!is_heeded_) {
      setting.enabled = false;
    } else if (setting.source == ConfigSource::built_in && !decider_.file_is_known) {
      setting = {
          .topic = setting.topic, .source = ConfigSource::file, .is_asked_for = in_some_file_};
    }
    return setting;
  }

 private:
  const Metadata& metadata_;
  UncleanDecider decider_;
  bool is_heeded_ = true;
  bool in_some_file_ = false;
};

}  // namespace

UncleanSetting unclean_setting(const Snapshot& snapshot, const std::optional<std::string>& topic) {
  UncleanSetting setting =
      UncleanReader(snapshot).read(topic ? snapshot.metadata.topic(*topic) : nullptr);
  setting.topic = topic;
  return setting;
}

std::vector<UncleanSetting> unclean_overrides(const Snapshot& snapshot) {
  std::vector<UncleanSetting> settings = unclean_settings(snapshot);
  std::erase_if(settings, [](const auto& own) { return own.source != ConfigSource::topic; });
  settings.insert(settings.begin(), unclean_setting(snapshot, std::nullopt));
  return settings;
}

std::vector<UncleanSetting> unclean_settings(const Snapshot& snapshot) {
  const UncleanReader reader(snapshot);
  std::vector<UncleanSetting> settings;
  settings.reserve(snapshot.metadata.topics.size());
  for (const auto& entry : snapshot.metadata.topics) settings.push_back(reader.read(&entry.second));
  return settings;
}

std::string_view describe_source(const UncleanSetting& setting) {
  if (!setting.enabled) return "the controller's own file, which cannot be read";
  if (setting.is_asked_for && !*setting.enabled) return "Kafka, which ignores it before 3.9";
  switch (setting.source) {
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

AlterConfigs switching_unclean_off(const Snapshot& snapshot,
                                   const std::optional<std::string>& topic) {
  const UncleanReader reader(snapshot);
  const UncleanSetting inherited = reader.read(nullptr);
  // Any one broker's file counts, since it decides once the brokers that disagree are down.
  const bool on_beneath =
      topic ? inherited.may_be_on() || inherited.is_asked_for || inherited.expires
            : reader.is_in_some_file() || !rules_of(snapshot)->unclean_decider().file_is_known;
  AlterConfigs request{topic ? ConfigScope::topic : ConfigScope::cluster, topic.value_or("")};
  if (on_beneath) {
    request.set[std::string(unclean_election_key)] = "false";
  } else {
    request.remove.emplace_back(unclean_election_key);
  }
  return request;
}

}  // namespace regent
