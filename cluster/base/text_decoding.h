#pragma once

// Text as editors, shells and Windows encode it.

#include <string>

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"

namespace regent {

/// Gives UTF-8 with "\n" line ends and no byte order mark. Takes UTF-8, UTF-16 and UTF-32 with or
/// without a mark, and reads bytes that are not UTF-8 as Windows-1252, which covers Latin-1.
/// What is not text at all is invalid_input, with a message that reads on from a file's name.
Result<std::string> decode_saved_text(ByteView bytes);

/// The length of the well-formed multi-byte UTF-8 sequence that starts `bytes`, or 0.
/// There must be at least one byte.
std::size_t utf8_sequence_length(ByteView bytes);
void append_utf8(std::string& text, char32_t code_point);

}  // namespace regent
