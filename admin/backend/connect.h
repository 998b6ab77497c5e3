#pragma once

#include <memory>

#include "admin/backend/backend.h"
#include "admin/backend/connect_options.h"

namespace regent {

/// Finds a broker that answers. Regent's is then reached over HTTP, and Apache Kafka's over its own
/// protocol. Fails as `unreachable`, naming what was tried and what happened.
Result<std::unique_ptr<Backend>> connect_to_cluster(const ConnectOptions& options);

}  // namespace regent
