#include "admin/backend/kafka/config_requests.h"
#include "admin/rules/draining.h"
#include "admin/rules/kafka_config_keys.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

/// Kafka accepts these broker keys, but lists them only once they are set.
bool is_unlisted_broker_key(const std::string& key) {
  return key.ends_with(".replication.throttled.rate") || key.starts_with("listener.name.") ||
         key == log_dir_throttle_key || broker_marked_by(key);
}

/// The keys valid in the request's scope: from the cluster, or else from our table for its release.
Result<std::vector<ConfigEntry>> keys_of_scope(KafkaSession& session, const Snapshot& snapshot,
                                               const AlterConfigs& request) {
  const Metadata& metadata = snapshot.metadata;
  const bool for_topic = request.scope == ConfigScope::topic;
  std::string name = request.name;
  if (request.scope == ConfigScope::cluster && snapshot.answered_by) {
    name = std::to_string(raw(*snapshot.answered_by));
  } else if (for_topic && metadata.topic(name) == nullptr) {
    const bool readable = !snapshot.withheld.contains(Withheld::topic_configs);
    name = readable && !metadata.topics.empty() ? metadata.topics.begin()->first : "";
  }
  if (!name.empty() && !session.is_rehearsal) {
    return describe_kafka_configs(session.client(),
                                  for_topic ? ConfigScope::topic : ConfigScope::broker, name);
  }
  std::vector<ConfigEntry> entries;
  for (std::string& key : kafka_keys(snapshot, request.scope)) entries.push_back({std::move(key)});
  // Static broker keys go last, so that a lookup finds a dynamic entry of the same name first.
  for (const ConfigKey& key : config_keys()) {
    if (for_topic || key.name.empty() || key.name.starts_with("regent.")) continue;
    if (key.name != cordon_key) entries.push_back({.key = key.name, .read_only = true});
  }
  return entries;
}

std::string describe_unknown_key(const std::string& key, bool for_topic,
                                 const std::vector<ConfigEntry>& entries) {
  std::vector<std::string> known;
  known.reserve(entries.size());
  for (const ConfigEntry& each : entries) known.push_back(each.key);
  // A setting often has one name on brokers and another on topics.
  std::optional<std::string> meant = likely_key(key, for_topic);
  const bool misplaced = (for_topic ? find_broker_key(key) : find_topic_key(key)) != nullptr;
  if (!misplaced || !meant || std::ranges::count(known, *meant) == 0) meant = nearest(key, known);
  return fmt::format("This Kafka has no {} config {}{}", for_topic ? "topic" : "broker",
                     printable(key), meant ? fmt::format("; did you mean {}?", *meant) : ".");
}

}  // namespace

Status check_config_keys(KafkaSession& session, const Snapshot& snapshot,
                         const AlterConfigs& request, std::vector<std::string>& warnings) {
  if (request.set.empty()) return {};
  const bool for_topic = request.scope == ConfigScope::topic;
  REGENT_ASSIGN(entries, keys_of_scope(session, snapshot, request));
  for (const auto& [key, value] : request.set) {
    if (!for_topic && is_unlisted_broker_key(key)) continue;
    const auto entry = std::ranges::find(entries, key, &ConfigEntry::key);
    if (entry != entries.end() && entry->read_only && request.dry_run) {
      return fail(ErrorCode::invalid_config, "{} cannot be changed while the brokers run.", key);
    }
    if (entry != entries.end()) continue;
    const std::string doubt = describe_unknown_key(key, for_topic, entries);
    if (for_topic && (!request.force || request.dry_run))
      return Error{ErrorCode::invalid_config, doubt};
    if (!request.force) return Error{ErrorCode::unsafe, doubt};
    warnings.push_back(doubt);
  }
  return {};
}

Result<Done> carry_out(KafkaSession& session, const AlterConfigs& request) {
  KafkaClient& client = session.client();
  const bool for_topic = request.scope == ConfigScope::topic;
  ConfigEdits edits(request.set.begin(), request.set.end());
  for (const std::string& key : request.remove) edits.try_emplace(key);
  SnapshotRequest reading{.probe_brokers = edits.contains(std::string(min_isr_key))};
  if (for_topic) reading.topic = request.name;
  REGENT_ASSIGN(snapshot, read_before_changing(session, reading));
  REGENT_TRY(check_value_sizes(edits));
  AlterConfigs checked = request;
  checked.dry_run = request.dry_run || session.is_rehearsal;
  if (for_topic) REGENT_TRY(find_topic(snapshot.metadata, request.name));
  std::vector<std::string> doubts;
  REGENT_TRY(check_config_keys(session, snapshot, checked, doubts));
  REGENT_ASSIGN(done, KafkaRules(snapshot).foresee(checked));
  done.warnings.insert(done.warnings.end(), doubts.begin(), doubts.end());
  if (request.dry_run) return std::move(done);
  if (request.scope == ConfigScope::broker) {
    const auto id = static_cast<BrokerId>(parse_integer(request.name).value_or(-1));
    const auto outcomes = edit_brokers(client, {{id, edits}});
    REGENT_TRY(outcomes.at(id));
  } else {
    REGENT_TRY(edit_resources(client, request.scope, {{request.name, edits}}, false));
  }
  return std::move(done);
}

}  // namespace regent
