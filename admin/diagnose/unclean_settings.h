#pragma once

// Where unclean election is on, why, and what switches it off.

#include "admin/snapshot/snapshot.h"
#include "cluster/config/settings.h"

namespace regent {

struct UncleanSetting {
  std::optional<std::string> topic;  ///< None for the cluster-wide default.
  /// None if the controller's config file decides and cannot be read.
  std::optional<bool> enabled;
  ConfigSource source = ConfigSource::built_in;
  std::optional<WallTime> expires;  ///< When a timed override reverts.
  /// Some config level enables it, even if the controller does not use that level.
  bool is_asked_for = false;
  REGENT_FIELDS(topic, enabled, source, expires)

  bool may_be_on() const { return enabled != false; }
};

/// The effective setting of `topic`, or the cluster-wide default if `topic` is none.
UncleanSetting unclean_setting(const Snapshot& snapshot, const std::optional<std::string>& topic);
/// The default, then the topics that have a setting of their own.
std::vector<UncleanSetting> unclean_overrides(const Snapshot& snapshot);
/// Every topic's effective setting, by name.
std::vector<UncleanSetting> unclean_settings(const Snapshot& snapshot);

/// "the topic's own setting", "the brokers' files".
std::string_view describe_source(const UncleanSetting& setting);

/// The request that turns unclean election off permanently for `topic`, or for the default if that
/// is none. It just removes the override where that is enough.
AlterConfigs switching_unclean_off(const Snapshot& snapshot,
                                   const std::optional<std::string>& topic);

}  // namespace regent
