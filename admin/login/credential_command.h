#pragma once

#include <string>

#include "cluster/base/result.h"

namespace regent {

/// Runs a shell command that prints a token or keys, and returns its output. The command is in no
/// process's arguments, and its stderr is dropped, since either may hold a secret. Errors are
/// not_authorized, and start with `name`.
Result<std::string> run_credential_command(const std::string& command, const std::string& name);

}  // namespace regent
