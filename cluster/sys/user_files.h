#pragma once

// The files that people give the tools, and those that the tools save for them.

#include <optional>
#include <string>
#include <string_view>

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"

namespace regent {

/// Far above a plan for a million partitions, and small enough to hold in memory.
inline constexpr std::size_t max_saved_text_bytes = 256 * mebibyte;

/// Reads and decodes a file, a pipe, or stdin for "-". Errors are invalid_input and name the file.
Result<std::string> read_saved_text(const std::string& path);

/// How messages name `path`: printable, and "<stdin>" for "-".
std::string saved_file_name(const std::string& path);

/// Replaces a file's contents durably, and whole or not at all. A pipe or device is just written
/// to. Errors are io_error and name the file.
Status save_file(const std::string& path, std::string_view contents);

/// Where a tool keeps something about a cluster between runs: regent/KIND-CLUSTER.json under
/// $XDG_STATE_HOME or ~/.local/state. None if neither is set.
std::optional<std::string> user_state_path(std::string_view kind, std::string_view cluster_id);

}  // namespace regent
