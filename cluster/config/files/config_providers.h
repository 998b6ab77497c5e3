#pragma once

// Kafka's file, directory and environment config providers (KIP-421), which fill in placeholders
// such as ${file:/etc/secrets.properties:password} and ${env:PASSWORD}.

#include <map>
#include <string>
#include <string_view>

#include "cluster/config/files/config_environment.h"

namespace regent {

/// For config.providers and the keys under it.
bool is_provider_key(std::string_view name);
/// Whether the value is one placeholder and nothing else, so that it holds no secret itself.
bool is_placeholder(std::string_view value);

/// The providers that one file declares. A provider is checked only when a value uses it.
class ConfigProviders {
 public:
  explicit ConfigProviders(ConfigEnvironment environment) : environment_(std::move(environment)) {}

  /// Takes the declarations from among a file's keys.
  void declare(const std::map<std::string, std::string>& file);
  bool is_used_in(std::string_view value) const;

  /// The value of `key` with its placeholders filled in. Kafka leaves a placeholder that it cannot
  /// fill as it is, and this refuses it. An error's message is worded to follow the key's name.
  Result<std::string> resolve(std::string_view key, std::string_view value);

  /// Puts the placeholders back wherever `message` repeats what resolve() has filled in.
  std::string with_placeholders(std::string message) const;

 private:
  struct Provider {
    std::string name;
    std::string java_class;
    std::optional<std::string> allowed_paths;
    std::optional<std::string> allowed_variables;
  };

  Result<std::string> look_up(const Provider& provider, const std::string& path,
                              const std::string& key) const;
  Result<std::string> from_variable(const Provider& provider, const std::string& name) const;
  Result<std::string> from_properties(const std::string& path, const std::string& key) const;
  Status check_path(const Provider& provider, const std::string& path) const;

  ConfigEnvironment environment_;
  std::map<std::string, Provider, std::less<>> providers_;
  std::map<std::string, std::string> filled_;  ///< By placeholder.
};

}  // namespace regent
