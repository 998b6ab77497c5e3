#pragma once

#include "admin/diagnose/diagnose.h"

namespace regent {

/// Reads the values of `doctor --ignore`: comma-separated lists of CODE and CODE:TOPIC.
Result<IgnoreList> parse_ignore_list(const std::vector<std::string>& values);

}  // namespace regent
