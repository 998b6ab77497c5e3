#pragma once

#include "cluster/config/files/server_properties.h"

namespace regent {

inline constexpr std::string_view broker_usage =
    "Usage: regent-broker FILE [--override KEY=VALUE]...";

/// Takes the words after the program's name, and reads the file that they name.
Result<ServerProperties> read_broker_command_line(const std::vector<std::string>& words);

}  // namespace regent
