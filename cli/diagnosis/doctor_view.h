#pragma once

#include "admin/diagnose/diagnose.h"
#include "admin/operations/remedies.h"
#include "cli/framework/context.h"

namespace regent {

/// All that one run of `doctor` has to say.
struct DoctorReport {
  Snapshot snapshot;
  std::vector<Finding> findings;
  std::int64_t ignored = 0;
  std::optional<std::vector<Remedy>> remedies;  ///< With --fix.
};

std::string doctor_text(const DoctorReport& report);
/// The document of schemas/doctor.schema.json.
Json doctor_json(const DoctorReport& report);

}  // namespace regent
