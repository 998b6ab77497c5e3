#pragma once

#include "admin/backend/backend.h"
#include "admin/diagnose/finding.h"

namespace regent {

struct Remedy {
  FindingCode code = FindingCode::no_leader;
  std::string description;
  bool applied = false;  ///< False in a dry run, and after an error.
  std::optional<Error> error;
  REGENT_FIELDS(code, description, applied, error)
};

/// Whether `doctor --fix` takes this way out.
bool is_automatic(const WayOut& way);

/// Takes every automatic way out, going on past one that fails. With no backend it only lists them.
std::vector<Remedy> apply_remedies(Backend* backend, const std::vector<Finding>& findings);

}  // namespace regent
