#pragma once

#include "admin/snapshot/snapshot.h"
#include "cluster/base/result.h"
#include "cluster/wire/metadata.h"

namespace regent {

/// What one Metadata response tells by itself: the brokers, and each partition's replicas, leader,
/// epoch and ISR. It has no configs, moves or eligible replicas, and its min ISRs mean nothing.
Result<Snapshot> snapshot_of_listing(const wire::MetadataResponse& listed, bool is_kraft);

}  // namespace regent
