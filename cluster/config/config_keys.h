#pragma once

// The one table of configuration keys. docs/configuration.md lists it for users.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/base/result.h"

namespace regent {

enum class ValueKind { boolean, integer, ratio, choice, choices, replicas, text };

struct ValueRule {
  ValueKind kind = ValueKind::text;
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::string_view choices;  ///< Separated by commas.
};

/// A key that gives another key's setting under an older name or in a coarser unit.
struct KeyAlias {
  std::string name;
  std::int64_t scale = 1;
};

struct ConfigKey {
  std::string name;        ///< For a broker or the cluster; empty if only topics have it.
  std::string topic_name;  ///< Empty if topics cannot override it.
  ValueRule rule;
  std::optional<std::string> built_in;  ///< The default.
  std::string_view help;
  std::vector<KeyAlias> aliases;  ///< Valid only in a file. `name` wins, then the first listed.
  bool dynamic = false;           ///< It can be overridden while the broker runs.
  bool effective = true;          ///< If false, the key is only checked, stored and described.
};

const std::vector<ConfigKey>& config_keys();
/// By name or alias; nullptr when there is none.
const ConfigKey* find_broker_key(std::string_view name);
const ConfigKey* find_topic_key(std::string_view name);

/// Whether Regent acts on a topic or broker key. Setting one that it does not deserves a warning.
bool has_effect(std::string_view key);

/// Returns the canonical spelling of `value`, or what was expected. `name` is the key or an alias.
Result<std::string> canonical_value(const ConfigKey& key, std::string_view name,
                                    std::string_view value);
/// A canonical value given under `name`, in the unit of `key` itself.
std::string in_unit_of(const ConfigKey& key, std::string_view name, const std::string& value);

/// The key that someone who wrote the unknown `name` probably meant.
std::optional<std::string> likely_key(std::string_view name, bool for_topic);

}  // namespace regent
