#include "admin/operations/unclean_switch.h"

#include "admin/diagnose/unclean_settings.h"
#include "admin/operations/elections.h"

namespace regent {

std::vector<AlterConfigs> plan_unclean_on(const Metadata& metadata,
                                          const std::optional<std::string>& topic,
                                          std::optional<Duration> period) {
  std::vector<AlterConfigs> requests;
  // A timed value goes back to what it displaced, so that must be "off".
  const UncleanSetting before = unclean_setting(metadata, topic);
  const ConfigSource own = topic ? ConfigSource::topic : ConfigSource::cluster;
  const bool is_extension = before.expires && before.source == own;
  if (period && before.enabled && !is_extension) {
    requests.push_back(switching_unclean_off(metadata, topic));
  }
  requests.push_back({.scope = topic ? ConfigScope::topic : ConfigScope::cluster,
                      .name = topic.value_or(""),
                      .set = {{std::string(unclean_election_key), "true"}},
                      .expires_after_ms = period});
  return requests;
}

std::vector<AlterConfigs> plan_unclean_off(const Metadata& metadata,
                                           const std::optional<std::string>& topic) {
  std::vector<UncleanSetting> settings{unclean_setting(metadata, topic)};
  if (!topic) settings = unclean_overrides(metadata);
  std::vector<AlterConfigs> requests;
  for (const UncleanSetting& setting : settings) {
    if (!setting.enabled && !setting.expires) continue;
    requests.push_back(switching_unclean_off(metadata, setting.topic));
  }
  return requests;
}

Result<Elections> preview_unclean_on(Backend& backend, const Metadata& metadata,
                                     const std::optional<std::string>& topic) {
  std::vector<TopicPartition> offline;
  for (const UncleanSetting& setting : unclean_settings(metadata)) {
    const bool opted_out = setting.source == ConfigSource::topic && !setting.enabled;
    if (topic ? setting.topic != topic : opted_out) continue;
    const auto& partitions = metadata.topic(*setting.topic)->partitions;
    for (PartitionIndex index = 0; index < std::ssize(partitions); ++index) {
      if (!partitions[index].leader) offline.push_back({*setting.topic, index});
    }
  }
  if (offline.empty()) return Elections{};
  return price_unclean_election(backend, {.partitions = std::move(offline)});
}

}  // namespace regent
