#pragma once

#include "cli/framework/context.h"

namespace regent {

namespace config_flags {
constexpr Toggle describe{"--describe", "Show the overrides"};
constexpr Toggle all{"--all", "With --describe: every value, and where it comes from"};
constexpr Toggle alter{"--alter", "Set and delete overrides"};
constexpr BrokerFlag broker{"--broker", "N", "Of this broker"};
constexpr Toggle broker_defaults{"--broker-defaults", "Of the whole cluster"};
constexpr RepeatedFlag entity_type{"--entity-type", "topics|brokers",
                                   "Kafka's longer way to say whose"};
constexpr RepeatedFlag entity_name{"--entity-name", "NAME",
                                   "A topic or broker id; without it, all of them"};
constexpr Toggle entity_default{"--entity-default",
                                "With --entity-type brokers: the whole cluster"};
constexpr RepeatedFlag add_config{"--add-config", "K=V,K=[V,V]", "Overrides to set"};
constexpr TextFlag add_config_file{"--add-config-file", "FILE",
                                   "Overrides to set, from a .properties file"};
constexpr RepeatedFlag delete_config{"--delete-config", "KEY,KEY", "Overrides to delete"};
}  // namespace config_flags

/// Where `regent configs` and kafka-configs.sh differ. The defaults are Regent's.
struct ConfigsDialect {
  virtual ~ConfigsDialect() = default;
  /// Whether to make a change that the controller finds unsafe.
  virtual bool forces(const Arguments& args) const { return args.has(flags::force); }
  virtual bool shows(const ConfigSynonym&) const { return true; }
  /// Called before --describe fails on a topic or broker that does not exist.
  virtual void print_missing(Context&, std::string_view /*heading*/) const {}
};

Command configs_command();
Result<ExitCode> run_configs(Context& context, const ConfigsDialect& dialect);

/// --describe or --alter, if the other flags go with it.
Result<FlagSpec> config_action(const Arguments& args);
/// "topics" for "Topic".
std::string plural_entity_type(std::string_view given);

struct RequestedConfigs {
  ConfigMap set;
  std::vector<std::string> remove;
};
/// From --add-config, --add-config-file and --delete-config, which must give some key.
Result<RequestedConfigs> requested_configs(const Arguments& args);

/// Whose configs the flags name. Without a name it is every topic, or every broker.
struct ConfigEntity {
  ConfigScope scope = ConfigScope::topic;
  std::optional<std::string> name;  ///< As Backend takes it, so the cluster's is empty.
};

Result<ExitCode> describe_entity_configs(Context& context, const ConfigsDialect& dialect,
                                         const ConfigEntity& entity);
Result<ExitCode> alter_entity_configs(Context& context, const ConfigsDialect& dialect,
                                      const ConfigEntity& entity);

/// Drops the entries that the topic, broker or cluster does not itself override.
void keep_overrides_only(std::vector<ConfigEntry>& entries, ConfigScope scope);

/// Kafka's "a=1,b=[x,y]": brackets keep a value's commas.
Status parse_config_list(std::string_view text, ConfigMap& configs);

}  // namespace regent
