#pragma once

#include "cli/framework/command.h"

namespace regent {

/// Runs the command that `words` names, the program's own name first, and gives the exit status.
int run_program(const std::vector<Command>& commands, std::vector<std::string> words);

}  // namespace regent
