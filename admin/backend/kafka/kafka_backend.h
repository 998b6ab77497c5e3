#pragma once

#include <memory>

#include "admin/backend/backend.h"
#include "admin/backend/connect.h"
#include "admin/kafka/bootstrap.h"

namespace regent {

/// A backend for the Apache Kafka cluster of `first`, one of options.bootstrap_servers. It has no
/// capabilities.
Result<std::unique_ptr<Backend>> connect_to_apache_kafka(const ConnectOptions& options,
                                                         GreetedBroker first);

}  // namespace regent
