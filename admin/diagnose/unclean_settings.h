#pragma once

// Where unclean election is on, why, and what switches it off.

#include "cluster/model/settings.h"

namespace regent {

struct UncleanSetting {
  std::optional<std::string> topic;  ///< None for the default of topics that set nothing.
  bool enabled = false;
  ConfigSource source = ConfigSource::built_in;
  std::optional<WallTime> expires;  ///< When that source goes back to what it was.
  REGENT_FIELDS(topic, enabled, source, expires)
};

/// A topic's effective setting, or with none the default.
UncleanSetting unclean_setting(const Metadata& metadata, const std::optional<std::string>& topic);
/// The default, then the topics that have a setting of their own.
std::vector<UncleanSetting> unclean_overrides(const Metadata& metadata);
/// Every topic's effective setting, by name.
std::vector<UncleanSetting> unclean_settings(const Metadata& metadata);

/// "the topic's own setting", "the brokers' files".
std::string_view describe_source(ConfigSource source);

/// The request that switches it off for good, for a topic or with none for the default. It removes
/// the override where that is enough.
AlterConfigs switching_unclean_off(const Metadata& metadata,
                                   const std::optional<std::string>& topic);

}  // namespace regent
