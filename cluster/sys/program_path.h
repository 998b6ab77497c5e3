#pragma once

#include <filesystem>

#include "cluster/base/result.h"

namespace regent {

/// The folder that holds this program, whatever link it was run by.
std::filesystem::path program_folder();

/// The regent-broker beside this program. The tools can be installed without one, and then the
/// error tells the user so.
Result<std::string> broker_program();

}  // namespace regent
