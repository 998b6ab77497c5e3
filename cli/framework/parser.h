#pragma once

#include "cli/framework/arguments.h"
#include "cli/framework/invocation.h"

namespace regent {

/// Parses the words after the command's name and checks each value. Errors are invalid_usage, but
/// under a twin's name a value that does not fit its type is invalid_input.
Result<Arguments> parse_arguments(const Invocation& call, const std::vector<std::string>& words);

}  // namespace regent
