#pragma once

// Where unclean election is on, why, and what switches it off.

#include "admin/snapshot/snapshot.h"
#include "cluster/config/settings.h"

namespace regent {

struct UncleanSetting {
  std::optional<std::string> topic;  ///< None for the default of topics that set nothing.
  /// None where the controller's own file decides, and that cannot be read.
  std::optional<bool> enabled;
  ConfigSource source = ConfigSource::built_in;
  std::optional<WallTime> expires;  ///< When that source goes back to what it was.
  /// Some setting asks for it, whether or not that is the one that the controller heeds.
  bool is_asked_for = false;
  REGENT_FIELDS(topic, enabled, source, expires)

  bool may_be_on() const { return enabled != false; }
};

/// A topic's effective setting, or with none the default.
UncleanSetting unclean_setting(const Snapshot& snapshot, const std::optional<std::string>& topic);
/// The default, then the topics that have a setting of their own.
std::vector<UncleanSetting> unclean_overrides(const Snapshot& snapshot);
/// Every topic's effective setting, by name.
std::vector<UncleanSetting> unclean_settings(const Snapshot& snapshot);

/// "the topic's own setting", "the brokers' files".
std::string_view describe_source(const UncleanSetting& setting);

/// The request that switches it off for good, for a topic or with none for the default. It removes
/// the override where that is enough.
AlterConfigs switching_unclean_off(const Snapshot& snapshot,
                                   const std::optional<std::string>& topic);

}  // namespace regent
