#pragma once

#include "admin/diagnose/command_writer.h"
#include "admin/diagnose/finding.h"
#include "admin/wording/wording.h"

namespace regent {

struct DiagnoseOptions {
  std::string connection;  ///< See CommandWriter.
  /// If set, the snapshot holds only this topic, so checks that need every topic are skipped.
  std::optional<std::string> topic;
  TimeWriter write_time = [](WallTime time) { return to_string(time); };
};

/// What is wrong with a cluster, worst first, in time linear in its size. Text from the cluster
/// is not yet printable.
std::vector<Finding> diagnose(const Snapshot& snapshot, const DiagnoseOptions& options = {});

/// One line of the checklist: what was looked at, whether or not anything is wrong with it.
struct ChecklistItem {
  std::string subject;
  std::string state;
  REGENT_FIELDS(subject, state)
};

std::vector<ChecklistItem> checklist(const Snapshot& snapshot, const TimeWriter& write_time);

}  // namespace regent
