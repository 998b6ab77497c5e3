#pragma once

// Text files as editors, shells and Windows save them.

#include <string>

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"

namespace regent {

/// Far above a plan for a million partitions, and small enough to hold in memory.
inline constexpr std::size_t max_saved_text_bytes = 256 * mebibyte;

/// Gives UTF-8 with "\n" line ends and no byte order mark. Takes UTF-8, UTF-16 and UTF-32 with or
/// without a mark, and reads bytes that are not UTF-8 as Windows-1252, which covers Latin-1.
/// What is not text at all is invalid_input, with a message that reads on from a file's name.
Result<std::string> decode_saved_text(ByteView bytes);

/// Reads and decodes a file, a pipe, or stdin for "-". Errors are invalid_input and name the file.
Result<std::string> read_saved_text(const std::string& path);

/// How messages name `path`: printable, and "<stdin>" for "-".
std::string saved_file_name(const std::string& path);

void append_utf8(std::string& text, char32_t code_point);

}  // namespace regent
