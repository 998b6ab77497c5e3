#include "admin/rules/topic_cleanup.h"

#include "admin/rules/rules.h"

namespace regent {

TopicCleanups::TopicCleanups(const Snapshot& snapshot) : snapshot_(snapshot) {
  if (rules_of(snapshot)->behaviour().brokers_agree_on_cleanup) {
    agreed_ = agreed_cleanup_keys(snapshot.metadata);
  }
}

bool TopicCleanups::are_known() const {
  return !snapshot_.withheld.contains(Withheld::topic_configs) &&
         !snapshot_.withheld.contains(Withheld::broker_configs);
}

const TopicCleanup& TopicCleanups::on(const Topic& topic, BrokerId broker) {
  const auto [entry, is_new] = known_.try_emplace({topic.id, broker});
  if (!is_new) return entry->second;
  TopicSettings settings = topic_settings(snapshot_.metadata, topic, broker);
  if (agreed_) settings.cleanup = agreed_cleanup(*agreed_, snapshot_.metadata, topic, broker);
  const std::optional<Compaction>& compaction = settings.cleanup.compaction;
  const auto remote = topic.overrides.values.find("remote.storage.enable");
  const Duration compaction_due =
      compaction && compaction->max_lag ? *compaction->max_lag : settings.segment_age;
  return entry->second = {
             .retention = settings.cleanup.retention.value_or(Retention{}),
             .compacted = compaction.has_value(),
             .tiered = remote != topic.overrides.values.end() && remote->second == "true",
             .segment_bytes = settings.segment_bytes,
             .segment_age = std::min(settings.segment_age, compaction_due)};
}

}  // namespace regent
