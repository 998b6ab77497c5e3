#pragma once

#include "cli/framework/context.h"

namespace regent {

/// The `roll` command.
Result<ExitCode> roll_cluster(Context& context);

}  // namespace regent
