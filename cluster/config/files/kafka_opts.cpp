#include "cluster/config/files/kafka_opts.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// Java replaces ${name} in a JAAS file's values with that system property.
Status expand_java_properties(const ConfigEnvironment& environment, JaasEntry& entry) {
  for (auto& [option, value] : entry.options) {
    for (std::size_t at = 0; (at = value.find("${", at)) != std::string::npos;) {
      const std::size_t end = value.find('}', at);
      if (end == std::string::npos) break;
      const std::string name = value.substr(at + 2, end - at - 2);
      std::optional<std::string> filled = java_property(environment, name);
      if (!filled && name == "user.home") filled = environment.variable("HOME");
      if (!filled && name == "user.name") filled = environment.variable("USER");
      if (!filled && (name == "/" || name == "file.separator")) filled = "/";
      if (!filled) {
        return entry.blame(
            fmt::format("has a ${{...}} in {} that no -D in $KAFKA_OPTS sets. Config providers "
                        "work in sasl.jaas.config, but not in a JAAS file",
                        printable(option)));
      }
      value.replace(at, end + 1 - at, *filled);
      at += filled->size();
    }
  }
  return {};
}

}  // namespace

std::optional<std::string> java_property(const ConfigEnvironment& environment,
                                         std::string_view name) {
  // The scripts leave the variable unquoted, so it is split at blanks and quotes mean nothing.
  std::string words = environment.variable("KAFKA_OPTS").value_or("");
  std::ranges::replace_if(words, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
  const std::string start = fmt::format("-D{}=", name);
  std::optional<std::string> value;
  for (const std::string_view word : split(words, ' ')) {
    if (word.starts_with(start)) value = word.substr(start.size());
  }
  return value;
}

bool java_property_allows(const ConfigEnvironment& environment, std::string_view name,
                          std::string_view item) {
  const std::optional<std::string> listed = java_property(environment, name);
  return !listed || std::ranges::count(split(*listed, ','), item) > 0;
}

KeyStore java_truststore(const ConfigEnvironment& environment) {
  return {.path = java_property(environment, "javax.net.ssl.trustStore").value_or(""),
          .password = java_property(environment, "javax.net.ssl.trustStorePassword").value_or("")};
}

Result<std::vector<JaasEntry>> read_jaas_file(const ConfigEnvironment& environment,
                                              const std::vector<std::string>& sections) {
  const auto named = java_property(environment, "java.security.auth.login.config");
  if (!named) return std::vector<JaasEntry>();
  std::string_view path = *named;
  // A second '=' tells Java to read no other JAAS file.
  for (const std::string_view start : {"=", "file://", "file:"}) {
    if (path.starts_with(start)) path.remove_prefix(start.size());
  }
  const Result<std::string> text = environment.read_file(std::string(path));
  if (!text) {
    return fail(ErrorCode::invalid_config, "$KAFKA_OPTS names a JAAS file, but {}",
                text.error().message);
  }
  REGENT_ASSIGN(file, parse_jaas_file(*text, printable(path)));
  for (const std::string& section : sections) {
    if (file[section].empty()) continue;
    for (JaasEntry& entry : file[section]) REGENT_TRY(expand_java_properties(environment, entry));
    return std::move(file[section]);
  }
  return fail(ErrorCode::invalid_config,
              "{}, the JAAS file that $KAFKA_OPTS names, has no login in a {} section",
              printable(path), printable(sections.back()));
}

}  // namespace regent
