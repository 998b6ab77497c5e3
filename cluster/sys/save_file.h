#pragma once

#include <string>
#include <string_view>

#include "cluster/base/result.h"

namespace regent {

/// Replaces a file's contents durably, and whole or not at all. A pipe or device is just written
/// to. Errors are io_error and name the file.
Status save_file(const std::string& path, std::string_view contents);

}  // namespace regent
