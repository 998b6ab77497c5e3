#pragma once

#include "admin/backend/backend.h"

namespace regent {

/// A snapshot that a controller stands behind, riding out a controller change.
Result<Snapshot> current_snapshot(Backend& backend, const SnapshotRequest& request = {});

/// What stopping `brokers` together would do now. The controller answers where it can; otherwise
/// its rules are applied to a snapshot. Changes nothing.
Result<Impact> check_stop(Backend& backend, const BrokerList& brokers);

/// "stopping broker 2 would take 1 partition offline and stop acks=all writes to 3 partitions"
std::string summarise_harm(const BrokerList& brokers, const Impact& impact);
/// Whether `now` is a later start of the broker's process than the one that was seen.
bool has_restarted(const BrokerRecord& now, Incarnation seen_incarnation, RunId seen_run);

/// Has the controller stop the broker, asking again for up to `timeout` while waiting would make
/// that safe. Gives its last verdict, which is not `stopping` if it refused to the end.
Result<StopVerdict> request_stop(Backend& backend, const BrokerRecord& broker, bool force,
                                 Duration timeout);

/// Waits until the run of the broker that `before` shows has ended.
Status wait_until_stopped(Backend& backend, const Metadata& before, BrokerId broker,
                          Duration timeout);

}  // namespace regent
