#pragma once

#include <map>
#include <string>

#include "cluster/base/result.h"

namespace regent {

/// The value of sasl.jaas.config: `LoginModule required name="value" ...;`
struct JaasEntry {
  std::string module;
  std::map<std::string, std::string> options;
};

/// An error's message is worded to follow the key's name, and never quotes the value.
Result<JaasEntry> parse_jaas(std::string_view text);

}  // namespace regent
