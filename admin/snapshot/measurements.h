#pragma once

#include "admin/snapshot/reports.h"

namespace regent {

/// Copies the rates, groups and signals of `measured` to another snapshot of the same cluster, for
/// the partitions that both have.
void add_measurements(const Snapshot& measured, Snapshot& snapshot);

/// Gives `reason` as the gap in all that `request` asks to be measured.
void mark_unmeasured(const SnapshotRequest& request, const std::string& reason, Snapshot& snapshot);

}  // namespace regent
