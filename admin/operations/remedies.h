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

/// Whether `doctor --fix` applies this option.
bool is_automatic(const WayOut& way);

/// Applies every automatic option, continuing after failures. With no backend it only lists them.
std::vector<Remedy> apply_remedies(Backend* backend, const std::vector<Finding>& findings);

}  // namespace regent
