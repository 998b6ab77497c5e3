#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cluster/base/result.h"

namespace regent {

/// The variables and files that a config file may refer to. By default there are none, and
/// process_environment() gives the real ones.
struct ConfigEnvironment {
  std::function<std::optional<std::string>(const std::string& name)> variable =
      [](const std::string&) { return std::optional<std::string>(); };
  /// A file's text. An error's message starts with the file's name.
  std::function<Result<std::string>(const std::string& path)> read_file = [](const std::string&) {
    return Result<std::string>(Error{ErrorCode::invalid_input, "no other file can be read here"});
  };
  /// The path made absolute, with its symbolic links followed.
  std::function<std::string(const std::string& path)> real_path = [](const std::string& path) {
    return path;
  };
};

}  // namespace regent
