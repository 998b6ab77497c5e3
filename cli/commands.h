#pragma once

#include "cli/framework/command.h"

namespace regent {

/// Every command with its stand-ins, in the order that help lists them.
std::vector<Command> all_commands();

}  // namespace regent
