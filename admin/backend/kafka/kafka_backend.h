#pragma once

#include <memory>

#include "admin/backend/backend.h"
#include "admin/backend/connect.h"

namespace regent {

/// A backend for the Apache Kafka cluster at options.bootstrap_servers. It has no capabilities.
Result<std::unique_ptr<Backend>> connect_to_apache_kafka(const ConnectOptions& options);

}  // namespace regent
