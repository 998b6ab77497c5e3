#pragma once

#include <nlohmann/json_fwd.hpp>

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

/// Does the work of Backend::measure().
using SnapshotMeasurer = std::function<void(const SnapshotRequest&, Snapshot&)>;
/// check_cluster() for a snapshot, with statuses, that has just been taken.
Result<Checkup> check_live_snapshot(Snapshot snapshot, DiagnoseOptions options,
                                    const SnapshotMeasurer& measure);

/// Whether there is nothing worse than a note.
bool is_healthy(const std::vector<Finding>& findings);

/// The document of schemas/doctor.schema.json.
nlohmann::ordered_json checkup_json(const Snapshot& snapshot, const Diagnosis& diagnosis,
                                    const TimeWriter& write_time);

}  // namespace regent
