#pragma once

// The parts of Backend that on a Regent cluster are made of snapshots and requests to its
// controller. The tools' backend and a broker's own share them.

#include "admin/backend/backend.h"

namespace regent {

Status throttle_controller_jobs(Backend& backend, const std::vector<Assignment>& moves,
                                std::int64_t rate, const Callback<std::string_view>& warn);

Result<bool> cordon_through_controller(Backend& backend, BrokerId broker);

/// Fills in `unreachable` cheaply, by asking for the statuses of just one topic.
Status probe_regent_brokers(Backend& backend, Snapshot& taken);

}  // namespace regent
