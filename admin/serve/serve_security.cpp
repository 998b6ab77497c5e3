#include "admin/serve/serve_security.h"

#include "cluster/base/text.h"
#include "cluster/config/files/broker_security.h"
#include "cluster/config/files/config_providers.h"
#include "cluster/security/server_tls.h"
#include "cluster/sys/process_environment.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

/// A misspelt key could leave the port more open than its owner believes.
Status check_every_key_was_used(FileSettings& settings, const std::string& file_name) {
  std::vector<std::string> idle = settings.without_effect();
  for (std::string& name : settings.security().unused()) idle.push_back(std::move(name));
  for (const auto& entry : settings.values()) {
    if (entry.first != "regent.admin.hosts") idle.push_back(entry.first);
  }
  if (idle.empty()) return {};
  return fail(ErrorCode::invalid_config,
              "{}: {} would have no effect. This file is for the server's own certificate and "
              "users, as `man regent-serve` lists them; the login to Kafka goes in "
              "--command-config",
              file_name, join_some(idle));
}

Status check_serve_roles(SecurityKeys& keys, const BrokerSecurity& security) {
  if (!security.brokers.empty()) return keys.blame("regent.broker.users", "is only for brokers");
  if (!security.mechanisms.empty() && security.passwords.empty()) {
    return keys.blame("sasl.jaas.config",
                      "has no user_NAME=\"password\"; the server's own login to Kafka goes in "
                      "--command-config");
  }
  for (const char* key : {"super.users", "regent.readonly.users"}) {
    if (security.has_users() || !keys.find(key)) continue;
    return keys.blame(key, "needs logins: set sasl.jaas.config, or ssl.client.auth and a keystore");
  }
  if (!security.has_users() || !security.admins.empty() || !security.readers.empty()) return {};
  return keys.blame("super.users", "or regent.readonly.users must name someone");
}

/// The keys are a broker's, and what is set decides on TLS and passwords in place of a protocol.
Result<BrokerSecurity> read_serve_keys(FileSettings& settings, const std::string& file_name) {
  constexpr std::string_view listener_name = "serve";
  SecurityKeys& keys = settings.security();
  const bool tls = keys.find("ssl.keystore.location") || keys.find("ssl.keystore.key");
  REGENT_ASSIGN(security, load_broker_security(settings, listener_name, {.tls = tls},
                                               ListenerUse::clients_only));
  if (keys.find("sasl.jaas.config")) {
    // HTTP carries the password itself, as PLAIN does.
    keys.add("sasl.enabled.mechanisms", "PLAIN", file_name);
    REGENT_ASSIGN(with_passwords, load_broker_security(settings, listener_name, {tls, true},
                                                       ListenerUse::clients_only));
    with_passwords.client_certificates = security.client_certificates;
    security = std::move(with_passwords);
  }
  REGENT_TRY(check_serve_roles(keys, security));
  REGENT_TRY(check_every_key_was_used(settings, file_name));
  return std::move(security);
}

Result<BrokerSecurity> read_serve_file(const std::string& path) {
  REGENT_ASSIGN(text, read_saved_text(path));
  const ServerProperties file{
      .file_name = saved_file_name(path), .bytes = text, .environment = process_environment()};
  ConfigProviders providers(file.environment);
  Result<FileSettings> settings = FileSettings::read(file, providers);
  Result<BrokerSecurity> security =
      settings ? read_serve_keys(*settings, file.file_name) : settings.error();
  if (security) return security;
  return Error{security.error().code, providers.with_placeholders(security.error().message)};
}

}  // namespace

Result<ServeSecurity> load_serve_security(const Endpoint& listener,
                                          const std::optional<std::string>& file) {
  REGENT_ASSIGN(security, file ? read_serve_file(*file) : BrokerSecurity());
  const bool uses_tls = security.own.uses_tls;
  if (!is_loopback_host(listener.host) && !(uses_tls && security.has_users())) {
    return fail(ErrorCode::invalid_config,
                "--listen {} reaches beyond loopback, so it needs TLS and users: whoever connects "
                "acts with this server's login. In --config FILE, set {}",
                to_string(listener),
                uses_tls               ? "sasl.jaas.config or ssl.client.auth, and super.users"
                : security.has_users() ? "ssl.keystore.location"
                                       : "ssl.keystore.location, sasl.jaas.config and super.users");
  }
  ServeSecurity loaded{
      .api = {listener, "--listen", security.admin_hosts, security.client_certificates},
      .accounts = Accounts(security, "")};
  if (uses_tls) {
    REGENT_ASSIGN(tls, load_server_tls(security.own.tls));
    loaded.tls = std::move(tls);
  }
  for (const std::set<std::string>* users : {&security.admins, &security.readers}) {
    for (const std::string& user : *users) {
      if (security.mechanisms.empty() || security.passwords.contains(user)) continue;
      loaded.warnings.push_back(
          fmt::format("User:{} has a role, but no password in sasl.jaas.config", printable(user)));
    }
  }
  return loaded;
}

}  // namespace regent
