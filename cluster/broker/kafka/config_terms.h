#pragma once

// Translates between Regent's config types and the Kafka protocol's.

#include "cluster/base/text.h"
#include "cluster/config/settings.h"
#include "cluster/wire/describe_configs.h"

namespace regent {

inline std::int8_t source_number(ConfigSource source) {
  return static_cast<std::int8_t>(static_cast<int>(source) + 1);
}

inline Result<ConfigScope> config_scope_of(wire::ResourceType type, std::string_view name) {
  if (type == wire::ResourceType::topic) return ConfigScope::topic;
  if (type != wire::ResourceType::broker) {
    return fail(ErrorCode::unsupported, "Only topics and brokers have configs.");
  }
  return name.empty() ? ConfigScope::cluster : ConfigScope::broker;
}

/// A key that is equal for all spellings of one resource, such as broker "1" and broker "01".
inline std::pair<wire::ResourceType, std::string> resource_key(wire::ResourceType type,
                                                               const std::string& name) {
  const auto id = type == wire::ResourceType::broker ? parse_integer(name) : std::nullopt;
  return {type, id ? std::to_string(*id) : name};
}

}  // namespace regent
