#include "cluster/config/files/security_keys.h"

#include <algorithm>
#include <array>

#include "cluster/base/text.h"

namespace regent {

bool is_security_key(std::string_view name) {
  constexpr std::array beginnings{"ssl.",           "sasl.",       "security.",
                                  "listener.name.", "super.users", "regent.zookeeper.digest"};
  return std::ranges::any_of(beginnings, [&](const char* it) { return name.starts_with(it); }) ||
         (name.starts_with("regent.") && name.ends_with(".users"));
}

Status check_not_secret(std::string_view flag, std::string_view name) {
  constexpr std::array endings{"password", "jaas.config", "keystore.key", "zookeeper.digest"};
  if (std::ranges::none_of(endings, [&](const char* it) { return name.ends_with(it); })) return {};
  return fail(ErrorCode::invalid_config,
              "{} cannot set {}: other users can read a process's arguments, so put it in the file",
              flag, printable(name));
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
  Result<JaasEntry> entry = parse_jaas(*text);
  if (!entry) return blame(key, entry.error().message);
  for (const auto& [name, value] : entry->options) {
    // Taken as it stands, the placeholder would be the password.
    if (value.starts_with("${") && value.ends_with('}')) {
      return blame(key, "uses a config provider, which Regent does not have; write the value here");
    }
  }
  return {std::move(*entry)};
}

std::vector<std::string> SecurityKeys::unused() const {
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries_) {
    if (!entry.used) names.push_back(printable(name));
  }
  return names;
}

Error SecurityKeys::blame(const std::string& key, std::string_view problem) const {
  const std::string name = written_name(key);
  const auto found = entries_.find(name);
  return fail(ErrorCode::invalid_config, "{}: {} {}",
              found == entries_.end() ? file_name : found->second.place, name, problem);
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

Result<Login> login_in(const SecurityKeys& keys, const std::string& key, const JaasEntry& entry,
                       Mechanism mechanism) {
  for (const char* option : {"username", "password"}) {
    const auto found = entry.options.find(option);
    if (found != entry.options.end() && !found->second.empty()) continue;
    return keys.blame(key, fmt::format("has no {}=\"...\"", option));
  }
  return Login{mechanism, entry.options.at("username"), entry.options.at("password")};
}

Result<ClientSecurity> read_client_security(SecurityKeys& keys) {
  const std::string protocol_name = keys.find("security.protocol").value_or("PLAINTEXT");
  const std::optional<SecurityProtocol> protocol = protocol_named(protocol_name);
  if (!protocol) {
    return keys.blame("security.protocol",
                      fmt::format("must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL, not '{}'",
                                  printable(protocol_name)));
  }
  REGENT_ASSIGN(tls, read_tls_keys(keys));
  ClientSecurity security{protocol->tls, std::move(tls)};
  if (!protocol->sasl) return security;

  const std::string key = "sasl.jaas.config";
  const std::optional<std::string> named = keys.find("sasl.mechanism");
  const std::optional<Mechanism> mechanism = mechanism_named(named.value_or(""));
  if (!mechanism) {
    return keys.blame("sasl.mechanism",
                      fmt::format("must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512{}",
                                  named ? fmt::format(", not '{}'", printable(*named)) : ""));
  }
  REGENT_ASSIGN(entry, keys.jaas(key));
  if (!entry) return keys.blame(key, "is missing, and SASL needs a username and password from it");
  REGENT_ASSIGN(login, login_in(keys, key, *entry, *mechanism));
  security.login = std::move(login);
  return security;
}

}  // namespace regent
