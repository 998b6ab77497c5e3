#pragma once

// Reading the text files that people give us.

#include <string>

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"

namespace regent {

/// Far above a plan for a million partitions, and small enough to hold in memory.
inline constexpr std::size_t max_saved_text_bytes = 256 * mebibyte;

/// Reads and decodes a file, a pipe, or stdin for "-". Errors are invalid_input and name the file.
Result<std::string> read_saved_text(const std::string& path);

/// How messages name `path`: printable, and "<stdin>" for "-".
std::string saved_file_name(const std::string& path);

}  // namespace regent
