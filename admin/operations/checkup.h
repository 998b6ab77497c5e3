#pragma once

#include "admin/backend/backend.h"
#include "admin/diagnose/diagnose.h"

namespace regent {

struct Checkup {
  Snapshot snapshot;
  Diagnosis diagnosis;
};

/// Asks for everything that any check looks at.
SnapshotRequest everything_for_checks(std::optional<std::string> topic);

/// Examines a saved snapshot in the same two stages as check_cluster().
Checkup check_snapshot(Snapshot snapshot, const DiagnoseOptions& options);

/// Examines a live cluster in two stages, and changes nothing. The first looks for outages. Only if
/// it finds none, and every broker answers, does the second read what the early warnings need.
Result<Checkup> check_cluster(Backend& backend, DiagnoseOptions options);

}  // namespace regent
