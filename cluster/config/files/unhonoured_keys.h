#pragma once

#include <optional>
#include <string>

#include "cluster/model/metadata.h"

namespace regent {

/// For a line of a broker's file that Regent would not act on as Kafka does: why ignoring it could
/// expose, misplace or lose data, reading on from the key. None if that is harmless.
std::optional<std::string> danger_in_ignoring(const std::string& name, const std::string& value,
                                              const ConfigMap& file);

}  // namespace regent
