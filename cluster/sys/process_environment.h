#pragma once

#include <string>

#include "cluster/config/files/config_environment.h"

namespace regent {

/// This process's variables, and the machine's files. Relative paths start from `folder`, by
/// default the working directory.
ConfigEnvironment process_environment(const std::string& folder = {});

}  // namespace regent
