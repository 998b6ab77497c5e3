#pragma once

#include "cli/framework/context.h"

namespace regent {

/// `drain` and `undrain`, for --broker.
Result<ExitCode> set_drained(Context& context, bool drained);

}  // namespace regent
