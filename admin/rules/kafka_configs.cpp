// Which config changes Kafka accepts, and the effects of changing min.insync.replicas.

#include <algorithm>

#include "admin/rules/controller_dry_run.h"
#include "admin/rules/kafka_config_keys.h"
#include "admin/rules/kafka_rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

/// ConfigurationControlManager.validateAlterConfig.
Status check_allowed_with_eligible_replicas(const AlterConfigs& request) {
  if (request.scope == ConfigScope::broker) {
    return fail(ErrorCode::invalid_config,
                "With eligible leader replicas switched on, Kafka takes no {} for one broker; set "
                "it for a topic, or with --broker-defaults.",
                min_isr_key);
  }
  if (request.scope == ConfigScope::topic || request.remove.empty()) return {};
  return fail(ErrorCode::invalid_config,
              "With eligible leader replicas switched on, Kafka does not let the cluster's {} be "
              "removed; set another value.",
              min_isr_key);
}

}  // namespace

bool KafkaRules::is_dynamic(std::string_view key) const {
  return std::ranges::count(kafka_keys(snapshot_, ConfigScope::broker), key) > 0;
}

// ConfigurationControlManager.createClearElrRecordsAsNeeded empties the ELR on any min ISR change.
// That is harmless for a partition that can take writes again after the change.
std::vector<TopicPartition> KafkaRules::harmed_by_min_isr_change(const Topic& topic,
                                                                 std::int32_t configured) const {
  std::vector<TopicPartition> harmed;
  if (snapshot_.kafka.eligible_replicas == false) return harmed;
  for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
    const PartitionState state = true_state({topic.name, index});
    const auto in_sync = std::ssize(answering_isr(snapshot_, state));
    const bool needs_them =
        state.leader ? !state.elr.empty() && in_sync < min_isr_in_force(state, configured)
                     : !state.elr.empty() || !state.last_known_elr.empty();
    if (needs_them) harmed.push_back({topic.name, index});
  }
  return harmed;
}

Result<Done> KafkaRules::check_min_isr_change(const AlterConfigs& request) const {
  const std::string key(min_isr_key);
  AlterConfigs change{request.scope, request.name};
  if (request.set.contains(key)) {
    REGENT_ASSIGN(value, check_override(ConfigScope::topic, key, request.set.at(key)));
    change.set[key] = value;
  }
  if (std::ranges::count(request.remove, key) > 0) change.remove = {key};
  if (change.set.empty() && change.remove.empty()) return Done{};
  if (snapshot_.kafka.eligible_replicas == true) {
    REGENT_TRY(check_allowed_with_eligible_replicas(change));
  }
  if (!request.force) {
    REGENT_TRY(require_understood());
    REGENT_TRY(require_known(snapshot_, Withheld::topic_configs));
  }
  change.force = true;
  REGENT_ASSIGN(done, dry_run_on(snapshot_, change));

  const auto edit = [&](Overrides& overrides) {
    overrides.values.erase(key);
    overrides.values.insert(change.set.begin(), change.set.end());
  };
  Metadata after{.cluster = metadata_.cluster, .brokers = metadata_.brokers};
  if (change.scope == ConfigScope::cluster) edit(after.cluster.overrides);
  if (change.scope == ConfigScope::broker) {
    edit(after.brokers.at(static_cast<BrokerId>(*parse_integer(change.name))).overrides);
  }
  std::vector<TopicPartition> harmed;
  std::vector<TopicPartition> stopped;
  for (const auto& [name, topic] : metadata_.topics) {
    Topic edited{name, topic.id, topic.overrides};
    if (change.scope == ConfigScope::topic) {
      if (name != change.name) continue;
      edit(edited.overrides);
      // Kafka skips an unchanged topic value, but always writes a cluster-wide one.
      if (edited.overrides == topic.overrides) continue;
    }
    std::ranges::move(harmed_by_min_isr_change(topic, topic_policy(after, edited).min_isr),
                      std::back_inserter(harmed));
    for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
      const PartitionState state = true_state({name, index});
      const auto in_sync = std::ssize(answering_isr(snapshot_, state));
      if (!state.leader || in_sync < state.min_isr) continue;
      const std::int32_t needed = min_isr_in_force(state, min_isr_on(after, edited, *state.leader));
      if (needed > in_sync) stopped.push_back({name, index});
    }
  }
  if (!stopped.empty() && done.warnings.empty()) {
    done.warnings.push_back(
        fmt::format("{} would be above the present ISR, which stops acks=all writes, for {}.", key,
                    printable(list_partitions(stopped))));
  }
  if (!harmed.empty()) {
    done.warnings.push_back(fmt::format(
        "On any change of {}, Kafka forgets which replicas outside the ISR hold every record. {} "
        "would then need an unclean election to recover from having no leader. Bring the missing "
        "replicas back first.",
        key, printable(list_partitions(harmed))));
  }
  if (done.warnings.empty() || request.force) return std::move(done);
  return Error{ErrorCode::unsafe, join(done.warnings, " ")};
}

Result<Done> KafkaRules::check(const AlterConfigs& request) const {
  if (request.scope == ConfigScope::topic) REGENT_TRY(find_topic(metadata_, request.name));
  for (const std::string& key : request.remove) {
    if (!request.set.contains(key)) continue;
    return fail(ErrorCode::invalid_config, "{} is both set and removed.", printable(key));
  }
  std::vector<std::string> left_to_kafka;
  if (request.dry_run) REGENT_TRY(check_kafka_values(snapshot_, request, left_to_kafka));
  REGENT_ASSIGN(done, check_min_isr_change(request));
  std::ranges::move(left_to_kafka, std::back_inserter(done.warnings));
  return std::move(done);
}

}  // namespace regent
