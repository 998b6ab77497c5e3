#pragma once

#include <string>

namespace regent {

/// Whether Kafka may show a config that was set to `value` as `shown`, since it normalises values.
bool is_same_config_value(const std::string& shown, const std::string& value);

}  // namespace regent
