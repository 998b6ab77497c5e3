#include "cluster/config/files/security_keys.h"

#include <algorithm>
#include <array>

#include "cluster/base/text.h"
#include "cluster/config/files/config_providers.h"

namespace regent {

bool is_security_key(std::string_view name) {
  constexpr std::array beginnings{"ssl.",           "sasl.",       "security.",
                                  "listener.name.", "super.users", "regent.zookeeper.digest"};
  return std::ranges::any_of(beginnings, [&](const char* it) { return name.starts_with(it); }) ||
         (name.starts_with("regent.") && name.ends_with(".users"));
}

bool is_secret_key(std::string_view name) {
  constexpr std::array endings{"password", "jaas.config", "keystore.key", "zookeeper.digest",
                               "client.secret"};
  return std::ranges::any_of(endings, [&](const char* it) { return name.ends_with(it); });
}

Status check_not_secret(std::string_view flag, std::string_view name, std::string_view value) {
  if (!is_secret_key(name) || is_placeholder(trim(value))) return {};
  return fail(ErrorCode::invalid_config,
              "{} cannot set {}: other users can read a process's arguments, so put it in the file",
              flag, printable(name));
}

std::string conceal(std::string message, std::string_view secret, std::string_view shown) {
  // Messages quote other people's text in its printable form.
  const std::string quoted = printable(secret);
  if (quoted.empty()) return message;
  for (std::size_t at = 0; (at = message.find(quoted, at)) != std::string::npos;) {
    message.replace(at, quoted.size(), shown);
    at += shown.size();
  }
  return message;
}

void SecurityKeys::add(const std::string& name, std::string value, std::string place) {
  entries_[name] = {std::move(value), std::move(place)};
}

void SecurityKeys::prefer_listener(std::string_view name) {
  prefix_ = fmt::format("listener.name.{}.", lower_case(name));
}

std::string SecurityKeys::written_name(const std::string& key) const {
  return entries_.contains(prefix_ + key) ? prefix_ + key : key;
}

std::optional<std::string> SecurityKeys::find(const std::string& key) {
  return find_exactly(written_name(key));
}

std::optional<std::string> SecurityKeys::find_exactly(const std::string& name) {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return std::nullopt;
  found->second.used = true;
  return found->second.value;
}

Result<std::optional<JaasEntry>> SecurityKeys::jaas(const std::string& key) {
  const std::optional<std::string> text = find(key);
  if (!text) return {std::nullopt};
  REGENT_ASSIGN(entry, parse_jaas(*text, source_of(key)));
  return {std::move(entry)};
}

std::vector<std::string> SecurityKeys::unused() const {
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries_) {
    if (!entry.used) names.push_back(printable(name));
  }
  return names;
}

std::string SecurityKeys::source_of(const std::string& key) const {
  const std::string name = written_name(key);
  const auto found = entries_.find(name);
  return fmt::format("{}: {}", found == entries_.end() ? file_name : found->second.place,
                     printable(name));
}

Error SecurityKeys::blame(const std::string& key, std::string_view problem) const {
  return fail(ErrorCode::invalid_config, "{} {}", source_of(key), problem);
}

std::optional<SecurityProtocol> protocol_named(std::string_view name) {
  const std::string lower = lower_case(name);
  const SecurityProtocol protocol{lower.ends_with("ssl"), lower.starts_with("sasl_")};
  const std::string_view rest = std::string_view(lower).substr(protocol.sasl ? 5 : 0);
  return rest == "ssl" || rest == "plaintext" ? std::optional(protocol) : std::nullopt;
}

Result<TlsConfig> read_tls_keys(SecurityKeys& keys) {
  const auto text = [&](const char* key) { return keys.find(key).value_or(""); };
  // Mark these keys as used but ignore them: a store's type is detected from its contents.
  for (const char* key : {"ssl.keystore.type", "ssl.truststore.type", "ssl.protocol"}) text(key);
  TlsConfig tls{.own = {text("ssl.keystore.location"),
                        text("ssl.keystore.key") + text("ssl.keystore.certificate.chain"),
                        text("ssl.keystore.password")},
                .key_password = text("ssl.key.password"),
                .trusted = {text("ssl.truststore.location"), text("ssl.truststore.certificates"),
                            text("ssl.truststore.password")}};
  for (const auto& [store, key] : {std::pair(&tls.own, "ssl.keystore.location"),
                                   std::pair(&tls.trusted, "ssl.truststore.location")}) {
    // An error about the file would quote this, and so print a private key.
    if (store->path.find("-----BEGIN") != std::string::npos) {
      return keys.blame(key,
                        "must be a file's path; PEM text goes in ssl.keystore.key, "
                        "ssl.keystore.certificate.chain or ssl.truststore.certificates");
    }
    if (store->path.empty() || store->text.empty()) continue;
    return keys.blame(key, "names a file, and the same store is also given as text; keep one");
  }

  const std::string check_key = "ssl.endpoint.identification.algorithm";
  const std::string check = lower_case(keys.find(check_key).value_or("https"));
  if (check != "https" && check != "none" && !check.empty()) {
    return keys.blame(check_key, "must be https, or empty for no check of the host's name");
  }
  tls.checks_host_name = check == "https";

  const std::string versions = keys.find("ssl.enabled.protocols").value_or("TLSv1.2");
  tls.needs_version_1_3 = versions.find("TLSv1.2") == std::string::npos;
  if (tls.needs_version_1_3 && versions.find("TLSv1.3") == std::string::npos) {
    return keys.blame("ssl.enabled.protocols", "must include TLSv1.2 or TLSv1.3");
  }
  return tls;
}

Result<Login> login_in(const JaasEntry& entry, Mechanism mechanism) {
  for (const char* option : {"username", "password"}) {
    if (entry.option(option).empty()) return entry.blame(fmt::format("has no {}=\"...\"", option));
  }
  return Login{mechanism, entry.option("username"), entry.option("password")};
}

const JaasEntry& module_for(const std::vector<JaasEntry>& modules, std::string_view mechanism) {
  REGENT_CHECK(!modules.empty());
  const std::string ending =
      fmt::format(".{}loginmodule", lower_case(mechanism.substr(0, mechanism.find('-'))));
  const auto found = std::ranges::find_if(
      modules, [&](const JaasEntry& entry) { return lower_case(entry.module).ends_with(ending); });
  return found != modules.end() ? *found : modules.front();
}

}  // namespace regent
