#pragma once

#include "cli/framework/command.h"

namespace regent {

/// What `regent --complete WORD...` prints for the shells' scripts in cli/packaging. `words` is a
/// command line from the program's name up to the cursor; the last word may be empty.
///
/// The first line says what the last word is: "files", "folders", "commands", or "words". In the
/// last case the candidates follow, one a line, each with a tab and what it means.
std::string completions(const Command& program, const std::vector<std::string>& words);

}  // namespace regent
