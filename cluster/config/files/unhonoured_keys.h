#pragma once

#include <optional>
#include <string>

#include "cluster/model/metadata.h"

namespace regent {

/// For a key that Regent would not act on as Kafka does: why ignoring it could expose, misplace or
/// lose data, worded to follow the key's name. None if ignoring it is harmless.
std::optional<std::string> danger_in_ignoring(const std::string& name, const std::string& value,
                                              const ConfigMap& file);

}  // namespace regent
