#include "admin/kafka_backend/config_requests.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/base/text.h"
#include "cluster/controller/lookup.h"
#include "cluster/model/config_keys.h"

namespace regent {
namespace {

/// Kafka takes these for a broker, yet lists them only once they are set.
bool is_unlisted_broker_key(const std::string& key) {
  return key.ends_with(".replication.throttled.rate") || key.starts_with("listener.name.") ||
         key == "replica.alter.log.dirs.io.max.bytes.per.second";
}

/// Kafka stores any key for a broker, in case a plugin wants it, so a misspelt one does nothing.
Status check_keys(KafkaClient& client, const Snapshot& snapshot, const AlterConfigs& request,
                  Done& done) {
  const bool for_topic = request.scope == ConfigScope::topic;
  const bool for_cluster = request.scope == ConfigScope::cluster;
  if (request.set.empty() || (for_cluster && !snapshot.answered_by)) return {};
  REGENT_ASSIGN(entries, for_cluster
                             ? describe_kafka_configs(client, ConfigScope::broker,
                                                      std::to_string(raw(*snapshot.answered_by)))
                             : describe_kafka_configs(client, request.scope, request.name));
  for (const auto& [key, value] : request.set) {
    if (!for_topic && is_unlisted_broker_key(key)) continue;
    const auto entry = std::ranges::find(entries, key, &ConfigEntry::key);
    if (entry != entries.end() && entry->read_only && request.dry_run) {
      return fail(ErrorCode::invalid_config, "{} cannot be changed while the brokers run.", key);
    }
    if (entry != entries.end()) continue;
    std::vector<std::string> known;
    known.reserve(entries.size());
    for (const ConfigEntry& each : entries) known.push_back(each.key);
    const auto meant = nearest(key, known);
    const std::string doubt = fmt::format("This Kafka has no config {}{}", printable(key),
                                          meant ? fmt::format("; did you mean {}?", *meant) : ".");
    if (!request.force)
      return Error{for_topic ? ErrorCode::invalid_config : ErrorCode::unsafe, doubt};
    done.warnings.push_back(doubt);
  }
  return {};
}

/// The guard on min ISR is the one of Regent's controller. Other keys are for Kafka to judge.
Result<Done> check_min_isr_change(const Snapshot& snapshot, AlterConfigs request) {
  std::erase_if(request.set, [](const auto& entry) { return entry.first != min_isr_key; });
  std::erase_if(request.remove, [](const std::string& key) { return key != min_isr_key; });
  if (request.set.empty() && request.remove.empty()) return Done{};
  if (!request.force) REGENT_TRY(require_known(snapshot, Withheld::topic_configs));
  return rehearse_on(snapshot, request);
}

}  // namespace

Status foresee_values(ConfigScope scope, const ConfigMap& values,
                      std::vector<std::string>& warnings) {
  for (const auto& [key, value] : values) {
    const ConfigKey* known =
        scope == ConfigScope::topic ? find_topic_key(key) : find_broker_key(key);
    if (known != nullptr && !key.starts_with("regent.")) {
      REGENT_TRY(canonical_value(*known, key, value));
      continue;
    }
    warnings.push_back(fmt::format("Kafka checks {} only when it is applied.", printable(key)));
  }
  return {};
}

Result<Done> carry_out(KafkaSession& session, const AlterConfigs& request) {
  KafkaClient& client = session.client();
  SnapshotRequest wanted;
  if (request.scope != ConfigScope::cluster) {
    wanted.topic = request.scope == ConfigScope::topic ? request.name : "";
  }
  REGENT_ASSIGN(snapshot, read_before_changing(session, wanted));
  if (request.scope == ConfigScope::topic) REGENT_TRY(find_topic(snapshot.metadata, request.name));
  ConfigEdits edits(request.set.begin(), request.set.end());
  for (const std::string& key : request.remove) {
    if (edits[key]) {
      return fail(ErrorCode::invalid_config, "{} is both set and removed.", printable(key));
    }
  }
  REGENT_TRY(check_value_sizes(edits));
  REGENT_ASSIGN(done, check_min_isr_change(snapshot, request));
  REGENT_TRY(check_keys(client, snapshot, request, done));
  if (request.dry_run) {
    REGENT_TRY(foresee_values(request.scope, request.set, done.warnings));
  } else if (request.scope == ConfigScope::broker) {
    const auto id = static_cast<BrokerId>(parse_integer(request.name).value_or(-1));
    const auto outcomes = edit_brokers(client, {{id, edits}});
    REGENT_TRY(outcomes.at(id));
  } else {
    REGENT_TRY(edit_resources(client, request.scope, {{request.name, edits}}, false));
  }
  return std::move(done);
}

}  // namespace regent
