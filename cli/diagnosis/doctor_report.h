#pragma once

#include "admin/diagnose/diagnose.h"
#include "admin/operations/remedies.h"
#include "cli/framework/screen.h"

namespace regent {

/// All that one run of `doctor` has to say.
struct DoctorReport {
  Snapshot snapshot;
  std::vector<Finding> findings;
  std::int64_t ignored = 0;
  std::vector<CheckNotMade> not_checked;
  std::optional<std::vector<Remedy>> remedies;  ///< With --fix.
};

/// Whether there is nothing worse than a note.
bool is_healthy(const std::vector<Finding>& findings);

/// The report as `doctor` prints it without --output json.
std::string doctor_text(const DoctorReport& report, const std::optional<Screen>& screen);

}  // namespace regent
