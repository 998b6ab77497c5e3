#pragma once

#include "cluster/base/result.h"
#include "cluster/config/settings.h"
#include "cluster/model/admin_requests.h"

namespace regent {

/// Checks each value and stores its canonical form, ending any expiry that the key had. Adds a
/// warning for each key that Regent stores but does not act on.
Status set_overrides(Overrides& overrides, ConfigScope scope, const ConfigMap& values,
                     const BrokerSettings& settings, std::vector<std::string>& warnings);

}  // namespace regent
