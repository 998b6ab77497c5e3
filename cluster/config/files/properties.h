#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster/base/result.h"

namespace regent {

struct Property {
  std::string key;
  std::string value;  ///< Without blanks at either end, as Kafka reads it.
  int line = 0;       ///< Where it starts, from 1.
};

/// Reads a Java .properties file from its bytes, in any encoding and with any line ends. Entries
/// come in file order; where a key repeats, the last one counts. Errors start with `file_name`.
Result<std::vector<Property>> parse_properties(std::string_view bytes, std::string_view file_name);

/// One line, with its newline, that parse_properties reads back as this key and value.
std::string property_line(std::string_view key, std::string_view value);

}  // namespace regent
