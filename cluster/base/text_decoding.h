#pragma once

#include <string>

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"

namespace regent {

/// Decodes a file to text with "\n" line ends and no byte order mark. It is UTF-8 unless the mark
/// says UTF-16, as PowerShell writes. An error's message is worded to follow the file's name.
Result<std::string> decode_saved_text(ByteView bytes);

}  // namespace regent
