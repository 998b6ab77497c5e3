#pragma once

#include "admin/http_backend/connect.h"
#include "cli/framework/arguments.h"

namespace regent {

/// Which cluster the user means. Its address comes from the first of: the flags,
/// $REGENT_BOOTSTRAP_SERVER, bootstrap.servers in --command-config, and localhost:9092.
Result<ConnectOptions> connect_options(const Arguments& arguments);

}  // namespace regent
