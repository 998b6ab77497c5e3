#pragma once

#include "admin/operations/checkup.h"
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

/// The report as `doctor` prints it without --output json.
std::string doctor_text(const DoctorReport& report, const std::optional<Screen>& screen);

}  // namespace regent
