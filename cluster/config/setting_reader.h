#pragma once

// Not for use outside this folder: settings.h has the values in force.

#include "cluster/base/text.h"
#include "cluster/config/config_layers.h"

namespace regent {

inline constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();
/// As good as forever, yet safe to add to an Instant, which counts nanoseconds.
inline constexpr Duration longest_duration = std::chrono::years{100};

inline const ConfigKey& table_key(std::string_view name) {
  const ConfigKey* key = find_topic_key(name);
  if (key == nullptr) key = find_broker_key(name);
  REGENT_CHECK(key != nullptr);
  return *key;
}

/// Typed reads. A snapshot file may hold any text, so a value that makes no sense is passed over.
class SettingReader {
 public:
  explicit SettingReader(const ConfigLayers& layers) : layers_(layers) {}

  std::int64_t number(const ConfigKey& key) const {
    std::int64_t result = 0;
    layers_.each_value(key, [&](ConfigSource, const std::string& name, const std::string& value) {
      const auto parsed = parse_integer(key.aliases.empty() ? value : in_unit_of(key, name, value));
      if (!parsed || *parsed < key.rule.least || *parsed > key.rule.most) return true;
      result = *parsed;
      return false;
    });
    return result;
  }

  std::string_view text(const ConfigKey& key) const {
    std::string_view result;
    layers_.each_value(key, [&](ConfigSource, const std::string&, const std::string& value) {
      result = value;
      return false;
    });
    return result;
  }

  bool flag(const ConfigKey& key) const { return lower_case(text(key)) == "true"; }
  bool flag(std::string_view name) const { return flag(table_key(name)); }
  std::int64_t number(std::string_view name) const { return number(table_key(name)); }
  std::int32_t count(std::string_view name) const {
    return static_cast<std::int32_t>(number(name));
  }

  Duration duration(std::string_view name, Duration unit = 1ms) const {
    return std::min(number(name), longest_duration / unit) * unit;
  }

  std::optional<std::int64_t> limit(std::string_view name) const {
    const std::int64_t value = number(name);
    return value == no_limit ? std::nullopt : std::optional(value);
  }

  ThrottledReplicas replicas(std::string_view name) const {
    const std::string_view value = text(table_key(name));
    ThrottledReplicas throttled{.all = value == "*"};
    for (const std::string_view item : split(value, ',')) {
      const std::size_t colon = item.find(':');
      if (colon == std::string_view::npos) continue;
      const auto partition = parse_integer(item.substr(0, colon));
      const auto broker = parse_integer(item.substr(colon + 1));
      if (!partition || !broker) continue;
      throttled.listed.emplace(static_cast<PartitionIndex>(*partition),
                               static_cast<BrokerId>(*broker));
    }
    return throttled;
  }

 private:
  ConfigLayers layers_;
};

inline SettingReader reader_for(const Metadata& metadata, const Topic* topic,
                                const BrokerRecord* broker) {
  return SettingReader(ConfigLayers::of(metadata, topic, broker));
}

Cleanup cleanup_in(const SettingReader& read);

}  // namespace regent
