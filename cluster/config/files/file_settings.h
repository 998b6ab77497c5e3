#pragma once

#include <map>

#include "cluster/config/files/security_keys.h"
#include "cluster/config/files/server_properties.h"

namespace regent {

class ConfigProviders;

/// The checked keys of a server.properties and its overrides, with where each was set.
class FileSettings {
 public:
  /// Fills in placeholders from `providers`, to which it adds the file's own.
  static Result<FileSettings> read(const ServerProperties& properties, ConfigProviders& providers);

  bool has(const std::string& key) const { return values_.contains(key); }
  /// What was set, or else the default, or else nothing.
  std::string text(const std::string& key) const;
  /// The items of a comma-separated value, trimmed, without empty ones.
  std::vector<std::string> list(const std::string& key) const;
  const ConfigMap& values() const { return values_; }
  /// The security keys, which the accessors above leave out.
  SecurityKeys& security() { return security_; }

  /// Makes an error of the file, line and key, followed by `problem`.
  Error blame(const std::string& key, std::string_view problem) const;

  /// Adds `what` to the single warning that lists settings with no effect.
  void note_no_effect(std::string what) { without_effect_.push_back(std::move(what)); }
  const std::vector<std::string>& without_effect() const { return without_effect_; }

 private:
  Status accept(const std::string& name, const std::string& value);

  std::string file_name_;
  ConfigMap values_;
  SecurityKeys security_;
  std::map<std::string, std::string> places_;  ///< "FILE:LINE" or "--override".
  std::vector<std::string> without_effect_;
};

}  // namespace regent
