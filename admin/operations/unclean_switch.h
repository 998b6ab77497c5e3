#pragma once

// Switching automatic unclean election on and off. No `topic` means every topic.

#include "admin/backend/backend.h"

namespace regent {

/// The requests that enable unclean election. After a `period` it is off, whatever it was before.
/// Topics that have their own setting keep it when the default is switched on.
std::vector<AlterConfigs> plan_unclean_on(const Snapshot& snapshot,
                                          const std::optional<std::string>& topic,
                                          std::optional<Duration> period);
/// The requests that disable unclean election; none if it is already off.
std::vector<AlterConfigs> plan_unclean_off(const Snapshot& snapshot,
                                           const std::optional<std::string>& topic);

/// What switching it on would elect now. `unsupported` where the controller ignores the setting.
Result<Elections> preview_unclean_on(Backend& backend, const Snapshot& snapshot,
                                     const std::optional<std::string>& topic);

}  // namespace regent
