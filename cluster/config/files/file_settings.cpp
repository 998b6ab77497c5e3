#include "cluster/config/files/file_settings.h"

#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/config/files/config_providers.h"
#include "cluster/config/files/properties.h"
#include "cluster/config/files/unhonoured_keys.h"
#include "cluster/config/units.h"

namespace regent {
namespace {

bool has_trailing_comment(std::string_view value) {
  return value.find(" #") != std::string_view::npos || value.find("\t#") != std::string_view::npos;
}

bool is_quoted(std::string_view value) {
  return value.starts_with('"') || value.starts_with('\'') || value.starts_with("\u201c") ||
         value.starts_with("\u2018");
}

/// Keeps secrets out of messages: after a lost backslash, part of one is parsed as a key.
bool looks_like_a_key(std::string_view name) {
  return name.find_first_of("+/\"") == std::string_view::npos &&
         (name.find('.') != std::string_view::npos || name.size() < 16);
}

}  // namespace

Result<FileSettings> FileSettings::read(const ServerProperties& properties,
                                        ConfigProviders& providers) {
  FileSettings settings;
  settings.security_.environment = properties.environment;
  settings.security_.file_name = settings.file_name_ = printable(properties.file_name);
  REGENT_ASSIGN(entries, parse_properties(properties.bytes, settings.file_name_));
  ConfigMap written;
  for (const Property& entry : entries) {
    written[entry.key] = entry.value;
    settings.places_[entry.key] = fmt::format("{}:{}", settings.file_name_, entry.line);
  }
  for (const std::string_view item : properties.overrides) {
    const std::size_t equals = item.find('=');
    const std::string key(trim(item.substr(0, equals)));
    if (equals == std::string_view::npos || key.empty()) {
      return fail(ErrorCode::invalid_config, "--override takes key=value, not '{}'",
                  printable(item));
    }
    REGENT_TRY(check_not_secret("--override", key, item.substr(equals + 1)));
    // An override replaces the file's line for the same setting, under whichever name.
    if (const ConfigKey* known = find_broker_key(key)) {
      std::erase_if(written, [&](const auto& set) { return find_broker_key(set.first) == known; });
    }
    written[key] = trim(item.substr(equals + 1));
    settings.places_[key] = "--override";
  }
  providers.declare(written);
  for (auto& [name, value] : written) {
    if (is_provider_key(name)) continue;
    if (is_security_key(name) || find_broker_key(name) != nullptr) {
      const Result<std::string> resolved = providers.resolve(name, value);
      if (!resolved) return settings.blame(name, resolved.error().message);
      value = *resolved;
    }
    if (const auto danger = danger_in_ignoring(name, value, written)) {
      return settings.blame(name, *danger);
    }
    REGENT_TRY(settings.accept(name, value));
  }
  return settings;
}

Status FileSettings::accept(const std::string& name, const std::string& value) {
  if (name == "zookeeper.ssl.client.enable" && lower_case(value) == "true") {
    return blame(name, "asks for TLS to ZooKeeper, which Regent does not offer");
  }
  if (is_security_key(name)) {
    security_.add(name, value, places_[name]);
    return {};
  }
  if (!looks_like_a_key(name)) {
    note_no_effect("the line at " + places_[name]);
    return {};
  }
  const ConfigKey* key = find_broker_key(name);
  if (key == nullptr) {
    const std::optional<std::string> likely = likely_key(name, false);
    note_no_effect(printable(name) + (likely ? fmt::format(" (did you mean {}?)", *likely) : ""));
    return {};
  }
  // Java would take these for part of the value, which is never what was meant.
  if (has_trailing_comment(value)) {
    return blame(name, "has a comment after its value; put the comment on a line of its own");
  }
  if (is_quoted(value)) return blame(name, "has quotes around its value; remove them");
  if (value.empty() && key->rule.kind == ValueKind::text) {
    if (key->built_in) return blame(name, "is empty; give it a value or remove it");
    return {};
  }
  const Result<std::string> plain = in_keys_own_unit(name, value);
  const Result<std::string> canonical = plain ? canonical_value(*key, name, *plain) : plain;
  if (!canonical) {
    return fail(ErrorCode::invalid_config, "{}: {}", places_[name], canonical.error().message);
  }
  values_[name] = *canonical;
  if (!key->effective) note_no_effect(name);
  return {};
}

std::string FileSettings::text(const std::string& key) const {
  if (const auto found = values_.find(key); found != values_.end()) return found->second;
  const ConfigKey* known = find_broker_key(key);
  REGENT_CHECK(known != nullptr);
  return known->built_in.value_or("");
}

std::vector<std::string> FileSettings::list(const std::string& key) const {
  const std::string value = text(key);
  std::vector<std::string> items;
  for (const std::string_view item : split(value, ',')) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

Error FileSettings::blame(const std::string& key, std::string_view problem) const {
  const auto place = places_.find(key);
  return fail(ErrorCode::invalid_config, "{}: {} {}",
              place == places_.end() ? file_name_ : place->second, printable(key), problem);
}

}  // namespace regent
