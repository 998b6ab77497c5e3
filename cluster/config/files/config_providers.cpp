#include "cluster/config/files/config_providers.h"

#include <algorithm>
#include <regex>

#include "cluster/base/text.h"
#include "cluster/config/files/kafka_opts.h"
#include "cluster/config/files/properties.h"
#include "cluster/config/files/security_keys.h"

namespace regent {
namespace {

constexpr std::string_view providers_key = "config.providers";
constexpr std::string_view provider_package = "org.apache.kafka.common.config.provider.";

/// ${provider:key} or ${provider:path:key}.
struct Placeholder {
  std::size_t at = 0;
  std::string_view text;
  std::string_view provider;
  std::string_view path;
  std::string_view key;
};

/// Splits as Kafka's ConfigTransformer does: at the first two colons.
std::optional<Placeholder> next_placeholder(std::string_view value, std::size_t from) {
  while ((from = value.find("${", from)) != std::string_view::npos) {
    const std::size_t end = value.find('}', from);
    if (end == std::string_view::npos) break;
    std::string_view inside = value.substr(from + 2, end - from - 2);
    const auto take_part = [&inside] {
      const std::string_view part = inside.substr(0, inside.find(':'));
      inside.remove_prefix(part.size() + 1);
      return part;
    };
    if (inside.find(':') != std::string_view::npos) {
      Placeholder found{from, value.substr(from, end + 1 - from), take_part()};
      if (inside.find(':') != std::string_view::npos) found.path = take_part();
      found.key = inside;
      return found;
    }
    from = end;
  }
  return std::nullopt;
}

/// Whether the placeholder is the whole value, or the whole of a JAAS option.
bool stands_alone(const Placeholder& found, std::string_view value) {
  constexpr std::string_view edges = "\"'=; ";
  const std::size_t end = found.at + found.text.size();
  return (found.at == 0 || edges.find(value[found.at - 1]) != std::string_view::npos) &&
         (end == value.size() || edges.find(value[end]) != std::string_view::npos);
}

Error undeclared_provider(std::string_view name) {
  const std::string_view known = name == "file"            ? "FileConfigProvider"
                                 : name == "env"           ? "EnvVarConfigProvider"
                                 : name.starts_with("dir") ? "DirectoryConfigProvider"
                                                           : "";
  if (known.empty()) {
    return fail(ErrorCode::invalid_config,
                "uses the config provider '{}', which the file does not declare; Regent has "
                "Kafka's file, directory and environment providers",
                printable(name));
  }
  return fail(ErrorCode::invalid_config,
              "uses the config provider '{0}', which the file does not declare; list it in "
              "config.providers, and add config.providers.{0}.class={1}{2}",
              printable(name), provider_package, known);
}

}  // namespace

bool is_provider_key(std::string_view name) {
  return name == providers_key || name.starts_with("config.providers.");
}

bool is_placeholder(std::string_view value) {
  const std::optional<Placeholder> found = next_placeholder(value, 0);
  return found && found->text == value;
}

void ConfigProviders::declare(const std::map<std::string, std::string>& file) {
  const auto setting = [&](const std::string& key) {
    const auto found = file.find(key);
    return found == file.end() ? std::nullopt : std::optional(found->second);
  };
  const std::string listed = setting(std::string(providers_key)).value_or("");
  for (const std::string_view item : split(listed, ',')) {
    const std::string name(trim(item));
    const std::string prefix = fmt::format("{}.{}.", providers_key, name);
    if (const auto java_class = setting(prefix + "class")) {
      providers_[name] = {name, *java_class, setting(prefix + "param.allowed.paths"),
                          setting(prefix + "param.allowlist.pattern")};
    }
  }
}

bool ConfigProviders::is_used_in(std::string_view value) const {
  return std::ranges::any_of(providers_, [&](const auto& entry) {
    return value.find(fmt::format("${{{}:", entry.first)) != std::string_view::npos;
  });
}

Result<std::string> ConfigProviders::resolve(std::string_view key, std::string_view value) {
  std::string resolved;
  std::size_t done = 0;
  while (const std::optional<Placeholder> found = next_placeholder(value, done)) {
    resolved += value.substr(done, found->at - done);
    done = found->at + found->text.size();
    const auto provider = providers_.find(found->provider);
    if (provider == providers_.end()) {
      // A generated password may have something like a placeholder in it.
      if (!is_secret_key(key) || stands_alone(*found, value)) {
        return undeclared_provider(found->provider);
      }
      resolved += found->text;
      continue;
    }
    const Result<std::string> filled =
        look_up(provider->second, std::string(found->path), std::string(found->key));
    if (!filled) {
      return fail(ErrorCode::invalid_config, "uses {}, but {}", printable(found->text),
                  filled.error().message);
    }
    resolved += *filled;
    filled_[std::string(found->text)] = trim(*filled);
  }
  resolved += value.substr(done);
  return std::string(trim(resolved));
}

std::string ConfigProviders::with_placeholders(std::string message) const {
  // A shorter value is replaced only where it is quoted, or "1" would be found in every message.
  constexpr std::size_t shortest_unquoted = 6;
  for (const auto& [placeholder, value] : filled_) {
    const std::string_view quote = value.size() < shortest_unquoted ? "'" : "";
    message = conceal(std::move(message), fmt::format("{0}{1}{0}", quote, value),
                      fmt::format("{0}{1}{0}", quote, printable(placeholder)));
  }
  return message;
}

Result<std::string> ConfigProviders::look_up(const Provider& provider, const std::string& path,
                                             const std::string& key) const {
  const std::string allowed_key = "org.apache.kafka.automatic.config.providers";
  if (!java_property_allows(environment_, allowed_key, provider.java_class)) {
    return fail(ErrorCode::invalid_config, "-D{} in $KAFKA_OPTS does not list {}", allowed_key,
                printable(provider.java_class));
  }
  const std::string kind = provider.java_class.starts_with(provider_package)
                               ? provider.java_class.substr(provider_package.size())
                               : "";
  if (kind == "EnvVarConfigProvider") {
    if (path.empty()) return from_variable(provider, key);
    return fail(ErrorCode::invalid_config, "that provider takes only a variable's name");
  }
  if (kind != "FileConfigProvider" && kind != "DirectoryConfigProvider") {
    return fail(ErrorCode::invalid_config,
                "the config provider '{}' is the Java class {}, which Regent cannot run; it has "
                "Kafka's FileConfigProvider, DirectoryConfigProvider and EnvVarConfigProvider",
                printable(provider.name), printable(provider.java_class));
  }
  if (path.empty()) {
    return fail(ErrorCode::invalid_config, "that provider needs a path, as in ${{{}:PATH:NAME}}",
                printable(provider.name));
  }
  REGENT_TRY(check_path(provider, path));
  if (kind == "FileConfigProvider") return from_properties(path, key);
  if (key.find('/') != std::string::npos) {
    return fail(ErrorCode::invalid_config, "the name must be that of a file directly in {}",
                printable(path));
  }
  REGENT_ASSIGN(text, environment_.read_file(path + '/' + key));
  while (text.ends_with('\n')) text.pop_back();
  return std::move(text);
}

Result<std::string> ConfigProviders::from_variable(const Provider& provider,
                                                   const std::string& name) const {
  std::optional<std::string> value = environment_.variable(name);
  if (!value) return fail(ErrorCode::invalid_config, "${} is not set", printable(name));
  if (!provider.allowed_variables) return *std::move(value);
  const std::string key = printable(provider.name) + ".param.allowlist.pattern";
  try {
    if (std::regex_match(name, std::regex(*provider.allowed_variables))) return *std::move(value);
  } catch (const std::regex_error&) {
    return fail(ErrorCode::invalid_config, "{}.{} is not a regular expression that Regent can read",
                providers_key, key);
  }
  return fail(ErrorCode::invalid_config, "{}.{} does not allow that variable", providers_key, key);
}

Result<std::string> ConfigProviders::from_properties(const std::string& path,
                                                     const std::string& key) const {
  REGENT_ASSIGN(text, environment_.read_file(path));
  const Result<std::vector<Property>> properties = parse_properties(text, path);
  // The parser's message quotes a key, which may be a secret in a file of another format.
  if (!properties) {
    return fail(ErrorCode::invalid_config,
                "{} has a malformed \\uXXXX escape; write a backslash as \\\\", printable(path));
  }
  const auto last =
      std::ranges::find(properties->rbegin(), properties->rend(), key, &Property::key);
  if (last != properties->rend()) return last->value;
  return fail(ErrorCode::invalid_config, "{} has no key '{}'", printable(path), printable(key));
}

Status ConfigProviders::check_path(const Provider& provider, const std::string& path) const {
  if (provider.allowed_paths.value_or("").empty()) return {};
  const std::string key =
      fmt::format("{}.{}.param.allowed.paths", providers_key, printable(provider.name));
  const auto as_folder = [&](std::string_view given) {
    const std::string real = environment_.real_path(std::string(given));
    return real.ends_with('/') ? real : real + '/';
  };
  const std::string wanted = as_folder(path);
  for (const std::string_view item : split(*provider.allowed_paths, ',')) {
    if (!trim(item).starts_with('/')) {
      return fail(ErrorCode::invalid_config, "{} must list absolute paths, not '{}'", key,
                  printable(item));
    }
    if (wanted.starts_with(as_folder(trim(item)))) return {};
  }
  return fail(ErrorCode::invalid_config, "{} does not allow that path", key);
}

}  // namespace regent
