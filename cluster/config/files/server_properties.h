#pragma once

#include "cluster/base/result.h"
#include "cluster/config/files/broker_config.h"
#include "cluster/config/files/config_environment.h"

namespace regent {

struct ServerProperties {
  std::string file_name;               ///< For messages.
  std::string bytes;                   ///< The file as it was saved.
  std::vector<std::string> overrides;  ///< Each "key=value"; they beat the file.
  std::string working_directory;       ///< What relative folders are resolved against.
  ConfigEnvironment environment;       ///< For config providers and $KAFKA_OPTS.
};

struct LoadedConfig {
  BrokerConfig config;
  /// No store was named, so the broker forms a cluster of its own.
  bool standalone = false;
  std::vector<std::string> warnings;
};

/// An error is invalid_config, and names the file, line and key. Keys that Regent does not know
/// are left out of BrokerConfig::file, since they may hold secrets.
Result<LoadedConfig> load_broker_config(const ServerProperties& properties);

}  // namespace regent
