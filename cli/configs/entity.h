#pragma once

#include "cli/framework/context.h"

namespace regent {

/// Whose configs the flags name. Without a name it is every topic, or every broker.
struct ConfigEntity {
  ConfigScope scope = ConfigScope::topic;
  std::optional<std::string> name;  ///< Empty for the cluster.
};

Result<ConfigEntity> config_entity(const Arguments& args);

Result<ExitCode> describe_entity_configs(Context& context, const ConfigEntity& entity);
Result<ExitCode> alter_entity_configs(Context& context, const ConfigEntity& entity);

/// Drops the entries that the topic, broker or cluster does not itself override.
void keep_overrides_only(std::vector<ConfigEntry>& entries, ConfigScope scope);

/// Kafka's "a=1,b=[x,y]": brackets keep a value's commas.
Status parse_config_list(std::string_view text, ConfigMap& configs);

}  // namespace regent
