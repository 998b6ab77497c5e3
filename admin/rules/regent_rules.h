#pragma once

#include "admin/rules/rules.h"

namespace regent {

/// The rules of Regent's controller, which for the most part are that controller's own code.
std::unique_ptr<Rules> regent_rules(const Snapshot& snapshot);

}  // namespace regent
