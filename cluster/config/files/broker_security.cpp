#include "cluster/config/files/broker_security.h"

#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/config/files/kafka_opts.h"

namespace regent {
namespace {

constexpr const char* exposure_key = "regent.allow.unauthenticated";

Result<ClientCertificates> read_client_auth(SecurityKeys& keys, SecurityProtocol protocol) {
  const std::string key = "ssl.client.auth";
  if (!protocol.tls) return ClientCertificates::none;
  // As in Kafka, a SASL listener asks for certificates only under its own prefix.
  const std::string value = lower_case(
      (protocol.sasl ? keys.find_exactly(keys.prefix() + key) : keys.find(key)).value_or("none"));
  if (value == "none") return ClientCertificates::none;
  if (value == "requested") return ClientCertificates::requested;
  if (value == "required") return ClientCertificates::required;
  return keys.blame(key, "must be none, requested or required");
}

Result<std::vector<Mechanism>> read_mechanisms(FileSettings& settings) {
  const std::string key = "sasl.enabled.mechanisms";
  const std::string listed = settings.security().find(key).value_or("");
  std::vector<Mechanism> mechanisms;
  for (const std::string_view name : split(listed, ',')) {
    if (const auto mechanism = mechanism_named(trim(name))) {
      mechanisms.push_back(*mechanism);
    } else if (!trim(name).empty()) {
      settings.note_no_effect("the SASL mechanism " + printable(trim(name)));
    }
  }
  if (!mechanisms.empty()) return mechanisms;
  return settings.security().blame(key, "must list PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512");
}

Status add_users(const JaasEntry& entry, BrokerSecurity& security) {
  constexpr std::string_view user_prefix = "user_";
  for (const auto& [option, password] : entry.options) {
    if (!option.starts_with(user_prefix)) continue;
    const std::string user = option.substr(user_prefix.size());
    if (password.empty() ||
        security.passwords.try_emplace(user, password).first->second != password) {
      return entry.blame(fmt::format("gives {} {}", printable(user),
                                     password.empty() ? "no password" : "a second password"));
    }
  }
  return {};
}

Status read_sasl(FileSettings& settings, std::string_view listener, ListenerUse use,
                 BrokerSecurity& security) {
  SecurityKeys& keys = settings.security();
  REGENT_ASSIGN(mechanisms, read_mechanisms(settings));
  security.mechanisms = mechanisms;
  const std::string own_key = "sasl.mechanism.inter.broker.protocol";
  const auto named = use == ListenerUse::brokers_too ? keys.find(own_key) : std::nullopt;
  const auto own = named ? mechanism_named(*named) : mechanisms.front();
  if (!own || std::ranges::count(mechanisms, *own) == 0) {
    return keys.blame(own_key, "must be one of sasl.enabled.mechanisms");
  }
  const auto jaas_key = [&](Mechanism mechanism) {
    return fmt::format("{}{}.sasl.jaas.config", keys.prefix(), lower_case(sasl_name(mechanism)));
  };
  // The first of these keys that is set holds this broker's own login.
  std::vector<std::string> jaas_keys{jaas_key(*own), "sasl.jaas.config"};
  for (const Mechanism mechanism : mechanisms) jaas_keys.push_back(jaas_key(mechanism));
  std::vector<JaasEntry> entries;
  for (const std::string& key : jaas_keys) {
    REGENT_ASSIGN(entry, keys.jaas(key));
    if (entry) entries.push_back(std::move(*entry));
  }
  // As in Kafka, the JAAS file serves each mechanism that has no key.
  const auto lacks_key = [&](Mechanism mechanism) {
    return !keys.find(jaas_key(mechanism)) && !keys.find("sasl.jaas.config");
  };
  if (std::ranges::any_of(mechanisms, lacks_key)) {
    const auto modules =
        read_jaas_file(keys.environment, {lower_case(listener) + ".KafkaServer", "KafkaServer"});
    if (!modules && entries.empty()) return modules.error();
    if (!modules) settings.note_no_effect(fmt::format("$KAFKA_OPTS ({})", modules.error().message));
    if (modules && !modules->empty()) {
      const JaasEntry& for_own = module_for(*modules, sasl_name(*own));
      if (lacks_key(*own) && for_own.options.contains("username"))
        entries.insert(entries.begin(), for_own);
      entries.insert(entries.end(), modules->begin(), modules->end());
    }
  }
  if (entries.empty()) {
    return keys.blame(jaas_keys.front(),
                      use == ListenerUse::clients_only
                          ? "is missing; it gives user_NAME=\"password\" for each user"
                          : "is missing; it gives this broker's username and password, and "
                            "user_NAME=\"password\" for everyone else");
  }
  for (const JaasEntry& entry : entries) REGENT_TRY(add_users(entry, security));
  if (use == ListenerUse::clients_only) return {};
  REGENT_ASSIGN(login, login_in(entries.front(), *own));
  security.own.login = std::move(login);
  security.passwords.try_emplace(security.own.login->user, security.own.login->password);
  return {};
}

Result<std::set<std::string>> read_users(SecurityKeys& keys, const std::string& key,
                                         const BrokerSecurity& security) {
  constexpr std::string_view prefix = "User:";
  std::set<std::string> users;
  const std::string listed = keys.find(key).value_or("");
  for (const std::string_view item : split(listed, ';')) {
    if (trim(item).empty()) continue;
    const std::string_view user =
        trim(trim(item).substr(std::min(prefix.size(), trim(item).size())));
    if (!trim(item).starts_with(prefix) || user.empty() || user.find(prefix) != std::string::npos) {
      return keys.blame(key, fmt::format("must be User:NAME;User:NAME, with semicolons, not '{}'",
                                         printable(trim(item))));
    }
    if (user == anonymous_name && security.has_users() && !security.turns_strangers_away()) {
      return keys.blame(key, "has User:ANONYMOUS, which is anyone without a certificate");
    }
    users.emplace(user);
  }
  return users;
}

Status read_roles(SecurityKeys& keys, BrokerSecurity& security) {
  for (const auto& [users, key] : {std::pair(&security.admins, "super.users"),
                                   std::pair(&security.readers, "regent.readonly.users"),
                                   std::pair(&security.brokers, "regent.broker.users")}) {
    REGENT_ASSIGN(listed, read_users(keys, key, security));
    *users = std::move(listed);
  }
  return {};
}

Result<std::string> read_zookeeper_digest(FileSettings& settings) {
  const std::string key = "regent.zookeeper.digest";
  if (!settings.has("zookeeper.connect")) return std::string();
  const std::string digest = settings.security().find(key).value_or("");
  if (digest.empty() && settings.text("zookeeper.set.acl") == "true") {
    return settings.blame("zookeeper.set.acl", fmt::format("needs {}=USER:PASSWORD", key));
  }
  const std::size_t colon = digest.find(':');
  if (digest.empty()) return digest;
  if (colon == 0 || colon >= digest.size() - 1) {
    return settings.security().blame(key, "must be USER:PASSWORD");
  }
  const std::string connect = settings.text("zookeeper.connect");
  if (connect.find('/') < connect.size() - 1) return digest;
  return settings.blame("zookeeper.connect",
                        "needs a path of Regent's own, such as /regent, for ACLs to protect it");
}

}  // namespace

Result<BrokerSecurity> load_broker_security(FileSettings& settings, std::string_view listener,
                                            SecurityProtocol protocol, ListenerUse use) {
  SecurityKeys& keys = settings.security();
  keys.prefer_listener(listener);
  BrokerSecurity security{.own = {.uses_tls = protocol.tls},
                          .admin_hosts = settings.list("regent.admin.hosts")};
  if (protocol.tls || protocol.sasl) {
    REGENT_ASSIGN(tls, read_tls_keys(keys));
    security.own.tls = std::move(tls);
  }
  if (protocol.tls && !security.own.tls.own.is_set()) {
    return settings.blame(
        "listeners",
        "uses TLS, so set ssl.keystore.location to a PEM, PKCS#12 or JKS file with "
        "this broker's key and certificate");
  }
  REGENT_ASSIGN(certificates, read_client_auth(keys, protocol));
  security.client_certificates = certificates;
  if (certificates != ClientCertificates::none && !security.own.tls.trusted.is_set()) {
    return keys.blame("ssl.client.auth",
                      "needs ssl.truststore.location, or any public certificate would be let in");
  }
  if (protocol.sasl) REGENT_TRY(read_sasl(settings, listener, use, security));
  if (security.has_users() || settings.has("authorizer.class.name")) {
    REGENT_TRY(read_roles(keys, security));
  }
  // Whoever reaches that listener can act as a broker, so ACLs would only seem to restrain it.
  if (settings.has("authorizer.class.name") && use == ListenerUse::brokers_too &&
      !security.has_users() && !security.admins.contains(anonymous_name)) {
    return settings.blame(
        "authorizer.class.name",
        "needs logins on the inter-broker listener. Without them every caller there, "
        "brokers included, is User:ANONYMOUS and may do anything; to accept that, "
        "add User:ANONYMOUS to super.users");
  }
  REGENT_ASSIGN(digest, read_zookeeper_digest(settings));
  security.zookeeper_digest = std::move(digest);
  return security;
}

Status share_roles(FileSettings& settings, BrokerConfig& config) {
  const bool has_users = config.security.has_users() ||
                         std::ranges::any_of(config.client_listeners, [](const auto& each) {
                           return each.security.has_users();
                         });
  for (ClientListener& each : config.client_listeners) {
    if (has_users && !each.security.has_users()) {
      each.security.has_anonymous_role = true;
      REGENT_TRY(read_roles(settings.security(), each.security));
    }
    if (const auto& login = config.security.own.login) each.security.brokers.insert(login->user);
  }
  return {};
}

Status check_exposure(const FileSettings& settings, LoadedConfig& loaded) {
  const BrokerConfig& config = loaded.config;
  const BrokerSecurity& api = config.api_security();
  std::optional<std::pair<std::string, Endpoint>> open_port;
  const auto consider = [&](const char* key, const Endpoint& port, const BrokerSecurity& security) {
    if (open_port || is_loopback_host(port.host) || security.turns_strangers_away()) return;
    open_port.emplace(key, port);
  };
  consider("listeners", config.listener, config.security);
  for (const ClientListener& each : config.client_listeners) {
    consider("listeners", each.listener, each.security);
  }
  consider("regent.admin.listener", config.admin_listener, api);
  if (open_port) {
    const auto& [key, port] = *open_port;
    const std::string danger = fmt::format(
        "reaches beyond loopback ({}) without authentication, so anyone who can connect can {}",
        to_string(port),
        config.security.has_users() && port != config.listener && port != config.admin_listener
            ? "act as User:ANONYMOUS"
            : "delete topics and stop brokers");
    if (settings.text(exposure_key) != "true") {
      return settings.blame(key,
                            fmt::format("{}; use SASL_SSL or ssl.client.auth=required, or on a "
                                        "network that you trust set {}=true",
                                        danger, exposure_key));
    }
    loaded.warnings.push_back(fmt::format("{} {}", key, danger));
  }
  if (!is_loopback_host(config.admin_listener.host) && api.turns_strangers_away() &&
      !api.admin_uses_tls()) {
    return settings.blame("regent.admin.listener",
                          "reaches beyond loopback, where passwords must not travel in plain "
                          "text; set ssl.keystore.location so that the admin API uses HTTPS");
  }
  if (api.has_users() && api.admins.empty()) {
    loaded.warnings.emplace_back("super.users is empty, so only brokers can change the cluster");
  }
  return {};
}

}  // namespace regent
