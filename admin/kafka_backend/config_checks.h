#pragma once

#include "cluster/base/result.h"
#include "cluster/model/admin_requests.h"

namespace regent {

/// For a dry run: refuses the values that Regent knows to be bad, and warns of those that only
/// Kafka can judge.
Status foresee_values(ConfigScope scope, const ConfigMap& values,
                      std::vector<std::string>& warnings);

}  // namespace regent
