// The settings that expire records, offsets and deleted topics.

#include <algorithm>
#include <array>
#include <charconv>

#include "cluster/config/setting_reader.h"

namespace regent {
namespace {

constexpr std::string_view policy_key = "log.cleanup.policy";
constexpr std::string_view grace_key = "regent.deleted.topic.retention.ms";
/// With all but the policy, a greater value keeps more, and -1 keeps everything.
constexpr auto cleanup_keys = std::to_array<std::string_view>(
    {policy_key, "log.retention.ms", "log.retention.bytes", "log.cleaner.min.compaction.lag.ms",
     "log.cleaner.delete.retention.ms", "offsets.retention.minutes", grace_key});

bool cleans_by(const SettingReader& read, std::string_view way) {
  return read.text(table_key("cleanup.policy")).find(way) != std::string_view::npos;
}

std::optional<Retention> retention_in(const SettingReader& read) {
  if (!cleans_by(read, "delete")) return std::nullopt;
  Retention retention;
  if (read.number("retention.ms") >= 0) retention.age = read.duration("retention.ms");
  if (read.number("retention.bytes") >= 0) retention.bytes = read.number("retention.bytes");
  return retention;
}

std::optional<Compaction> compaction_in(const SettingReader& read) {
  if (!cleans_by(read, "compact")) return std::nullopt;
  Compaction compaction{.min_lag = read.duration("min.compaction.lag.ms"),
                        .tombstone_retention = read.duration("delete.retention.ms"),
                        .key_memory_bytes = read.number("log.cleaner.dedupe.buffer.size")};
  if (read.limit("max.compaction.lag.ms")) {
    compaction.max_lag = read.duration("max.compaction.lag.ms");
  }
  const std::string_view ratio = read.text(table_key("min.cleanable.dirty.ratio"));
  std::from_chars(ratio.begin(), ratio.end(), compaction.dirty_ratio);
  return compaction;
}

/// The parts of cleanup.policy that all brokers have in common.
std::string shared_policy(const Metadata& metadata) {
  std::vector<std::string> ways{"compact", "delete"};
  for (const auto& [id, broker] : metadata.brokers) {
    const SettingReader read = reader_for(metadata, nullptr, &broker);
    std::erase_if(ways, [&](const std::string& way) { return !cleans_by(read, way); });
  }
  return join(ways, ",");
}

}  // namespace

Cleanup cleanup_in(const SettingReader& read) { return {retention_in(read), compaction_in(read)}; }

bool is_cleanup_key(std::string_view name) { return std::ranges::count(cleanup_keys, name) > 0; }

const BrokerRecord* cleanup_decider(const Metadata& metadata, const ConfigKey& key) {
  const auto keeps = [&](const auto& entry) -> std::int64_t {
    const SettingReader read = reader_for(metadata, nullptr, &entry.second);
    if (key.name == policy_key) return -std::ssize(split(read.text(key), ','));
    return read.number(key) < 0 ? no_limit : read.number(key);
  };
  const auto best = std::ranges::max_element(metadata.brokers, {}, keeps);
  return best == metadata.brokers.end() ? nullptr : &best->second;
}

ConfigMap agreed_cleanup_keys(const Metadata& metadata) {
  ConfigMap agreed;
  for (const std::string_view name : cleanup_keys) {
    const ConfigKey& key = table_key(name);
    const SettingReader read = reader_for(metadata, nullptr, cleanup_decider(metadata, key));
    agreed[key.name] = name != policy_key         ? std::to_string(read.number(key))
                       : metadata.brokers.empty() ? std::string(read.text(key))
                                                  : shared_policy(metadata);
  }
  return agreed;
}

Cleanup agreed_cleanup(const ConfigMap& agreed, const Metadata& metadata, const Topic& topic,
                       BrokerId broker) {
  ConfigLayers layers = ConfigLayers::of(metadata, &topic, metadata.broker(broker));
  layers.agreed = &agreed;
  return cleanup_in(SettingReader(layers));
}

Duration deleted_topic_grace(const ConfigMap& agreed) {
  return SettingReader({.file = &agreed}).duration(grace_key);
}

Status check_compaction_lags(const Metadata& metadata, const Topic& topic) {
  const ConfigKey& key = table_key("min.compaction.lag.ms");
  const SettingReader read = reader_for(metadata, &topic, cleanup_decider(metadata, key));
  const std::int64_t longest = read.number("max.compaction.lag.ms");
  if (read.number(key) <= longest) return {};
  return fail(ErrorCode::invalid_config,
              "min.compaction.lag.ms ({}) would be above max.compaction.lag.ms ({}).",
              read.number(key), longest);
}

}  // namespace regent
