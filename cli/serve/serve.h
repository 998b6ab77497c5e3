#pragma once

#include "cli/framework/context.h"

namespace regent {

Command serve_command();

}  // namespace regent
