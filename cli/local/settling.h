#pragma once

// What `up` does once the brokers are registered.

#include "admin/backend/backend.h"
#include "cli/local/local_cluster.h"

namespace regent {

Result<std::unique_ptr<Backend>> connect_to_local(const LocalCluster& cluster,
                                                  const BrokerList& brokers);

/// Until `brokers` are live, every partition that they can bring back by themselves takes acks=all
/// writes, and `also` holds.
Result<Snapshot> wait_for_writes(Backend& backend, const BrokerList& brokers, Duration timeout,
                                 const std::function<bool(const Metadata&)>& also = {});

/// After a full stop, the broker that stopped last leads nearly everything. This does now what the
/// periodic election would do minutes later, if that is on; failing to is no harm.
void spread_leaders(Backend& backend, const Metadata& metadata, const BrokerList& brokers);

}  // namespace regent
