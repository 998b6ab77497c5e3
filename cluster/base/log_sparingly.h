#pragma once

#include <string_view>

namespace regent {

/// A warning that a stranger can cause at will. A flood of them is counted instead of logged.
/// Any thread may call it.
void log_sparingly(std::string_view line);

}  // namespace regent
