#include "cluster/sys/process_environment.h"

#include <cstdlib>
#include <filesystem>

#include "cluster/sys/user_files.h"

namespace regent {

ConfigEnvironment process_environment(const std::string& folder) {
  const auto variable = [](const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  };
  const std::filesystem::path base = folder;
  const auto read_file = [base](const std::string& path) {
    return read_saved_text(base / (path == "-" ? "./-" : path));
  };
  const auto real_path = [base](const std::string& path) {
    std::error_code error;
    const std::filesystem::path whole = std::filesystem::absolute(base / path, error);
    const std::filesystem::path real = std::filesystem::weakly_canonical(whole, error);
    return (error ? whole.lexically_normal() : real).string();
  };
  return {variable, read_file, real_path};
}

}  // namespace regent
