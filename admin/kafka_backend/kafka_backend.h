#pragma once

#include <memory>

#include "admin/backend/backend.h"
#include "admin/backend/connect_options.h"

namespace regent {

/// A backend for the Apache Kafka cluster at options.bootstrap_servers. It has no capabilities.
Result<std::unique_ptr<Backend>> connect_to_apache_kafka(const ConnectOptions& options);

/// Checks a plan as a start on this Apache Kafka cluster would, and starts nothing.
Result<JobStarted> check_plan_for_kafka(const Snapshot& snapshot, const StartReassignment& request);

}  // namespace regent
