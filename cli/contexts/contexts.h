#pragma once

#include "cli/framework/command.h"

namespace regent {

Command contexts_command();

}  // namespace regent
