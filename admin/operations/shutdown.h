#pragma once

#include "admin/backend/backend.h"
#include "admin/rules/verdict.h"

namespace regent {

/// What stopping `brokers` together would do now. The controller answers where it can; otherwise
/// its rules are applied to `snapshot`, which was just taken with `probe_brokers`. Changes nothing.
Result<LossVerdict> check_stop(Backend& backend, const Snapshot& snapshot,
                               const BrokerList& brokers);

/// Has the controller stop the broker, asking again for up to `timeout` while waiting would make
/// that safe. Gives its last verdict, which is not `stopping` if it refused to the end.
Result<StopVerdict> request_stop(Backend& backend, const BrokerRecord& broker, bool force,
                                 Duration timeout);

/// Waits until the run of the broker that `before` shows has ended.
Status wait_until_stopped(Backend& backend, const Metadata& before, BrokerId broker,
                          Duration timeout);

}  // namespace regent
