#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/base/result.h"

namespace regent {

/// One login module: `LoginModule required name="value" ...;`
struct JaasEntry {
  std::string module;
  std::map<std::string, std::string> options;
  std::string source;  ///< As in "FILE:LINE: sasl.jaas.config".

  /// Empty if it is not set.
  std::string option(const std::string& name) const;
  /// Makes an invalid_config error of the source, followed by `problem`.
  Error blame(std::string_view problem) const;
};

/// Reads the value of sasl.jaas.config. Errors start with `source`, and never quote the value.
Result<JaasEntry> parse_jaas(std::string_view text, std::string source);

/// Reads a file of sections such as `KafkaClient { ... };`, and gives the modules of each. Errors
/// name the file and line, and quote nothing.
Result<std::map<std::string, std::vector<JaasEntry>>> parse_jaas_file(std::string_view text,
                                                                      std::string_view file_name);

}  // namespace regent
