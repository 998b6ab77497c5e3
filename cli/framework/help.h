#pragma once

#include "cli/framework/invocation.h"

namespace regent {

/// What --help prints.
std::string help_text(const Invocation& call);

}  // namespace regent
