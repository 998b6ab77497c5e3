#include "admin/operations/unclean_switch.h"

#include "admin/diagnose/unclean_settings.h"
#include "admin/operations/elections.h"
#include "admin/rules/rules.h"
#include "cluster/base/text.h"

namespace regent {

std::vector<AlterConfigs> plan_unclean_on(const Snapshot& snapshot,
                                          const std::optional<std::string>& topic,
                                          std::optional<Duration> period) {
  std::vector<AlterConfigs> requests;
  // A timed value reverts to the previous one, so set that to "off" first.
  const UncleanSetting before = unclean_setting(snapshot, topic);
  const ConfigSource own = topic ? ConfigSource::topic : ConfigSource::cluster;
  const bool is_extension = before.expires && before.source == own;
  if (period && before.may_be_on() && !is_extension) {
    requests.push_back(switching_unclean_off(snapshot, topic));
  }
  requests.push_back({.scope = topic ? ConfigScope::topic : ConfigScope::cluster,
                      .name = topic.value_or(""),
                      .set = {{std::string(unclean_election_key), "true"}},
                      .expires_after_ms = period});
  return requests;
}

std::vector<AlterConfigs> plan_unclean_off(const Snapshot& snapshot,
                                           const std::optional<std::string>& topic) {
  std::vector<UncleanSetting> settings{unclean_setting(snapshot, topic)};
  if (!topic) settings = unclean_overrides(snapshot);
  std::vector<AlterConfigs> requests;
  for (const UncleanSetting& setting : settings) {
    if (!setting.may_be_on() && !setting.is_asked_for && !setting.expires) continue;
    requests.push_back(switching_unclean_off(snapshot, setting.topic));
  }
  // Remove brokers' own overrides too, since the deciding broker's beats the cluster's.
  const std::string key(unclean_election_key);
  for (const auto& [id, broker] : snapshot.metadata.brokers) {
    const auto own = broker.overrides.values.find(key);
    if (topic || own == broker.overrides.values.end() || lower_case(own->second) != "true")
      continue;
    requests.push_back({ConfigScope::broker, std::to_string(raw(id)), {}, {key}});
  }
  return requests;
}

Result<Elections> preview_unclean_on(Backend& backend, const Snapshot& snapshot,
                                     const std::optional<std::string>& topic) {
  const auto rules = rules_of(snapshot);
  REGENT_TRY(rules->require_understood());
  if (rules->behaviour().automatic_unclean == AutomaticUnclean::never) {
    return fail(ErrorCode::unsupported,
                "under KRaft, Kafka before 3.9 ignores {}. `regent elect --election-type unclean` "
                "holds such an election",
                unclean_election_key);
  }
  std::vector<TopicPartition> offline;
  for (const UncleanSetting& setting : unclean_settings(snapshot)) {
    const bool opted_out = setting.source == ConfigSource::topic && !setting.is_asked_for;
    if (topic ? setting.topic != topic : opted_out) continue;
    const auto& partitions = snapshot.metadata.topic(*setting.topic)->partitions;
    for (PartitionIndex index = 0; index < std::ssize(partitions); ++index) {
      if (!partitions[index].leader) offline.push_back({*setting.topic, index});
    }
  }
  if (offline.empty()) return Elections{};
  return price_unclean_election(backend, {.partitions = std::move(offline)});
}

}  // namespace regent
