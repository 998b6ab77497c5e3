#include "admin/login/client_file.h"

#include "admin/login/msk_iam.h"
#include "admin/login/oauth.h"
#include "cluster/base/text.h"
#include "cluster/config/files/config_providers.h"
#include "cluster/config/files/kafka_opts.h"
#include "cluster/config/files/properties.h"
#include "cluster/security/sasl_client.h"
#include "cluster/sys/process_environment.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

constexpr const char* mechanism_key = "sasl.mechanism";
constexpr const char* client_jaas_key = "sasl.jaas.config";
constexpr std::string_view offered_logins =
    "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM";

/// A client's keys, read but with no store opened yet.
struct ClientSettings {
  ClientSecurity security;
  std::shared_ptr<TokenSource> tokens;
};

/// Kafka's delegation tokens log in by SCRAM.
class DelegationToken final : public TokenSource {
 public:
  explicit DelegationToken(Login login) : login_(std::move(login)) {}
  Status refresh() override { return {}; }
  Result<SaslClient> begin_login(const std::string& /*host*/) override {
    return SaslClient(login_, /*is_delegation_token=*/true);
  }

 private:
  Login login_;
};

Result<SecurityKeys> read_client_keys(std::string_view text, const std::string& file_name,
                                      ConfigProviders& providers) {
  REGENT_ASSIGN(properties, parse_properties(text, file_name));
  std::map<std::string, std::string> written;
  std::map<std::string, std::string> places;
  for (const Property& property : properties) {
    written[property.key] = property.value;
    places[property.key] = fmt::format("{}:{}", file_name, property.line);
  }
  providers.declare(written);
  SecurityKeys keys;
  keys.file_name = file_name;
  for (const auto& [key, value] : written) {
    keys.add(key, value, places[key]);
    if (key == token_command_key && providers.is_used_in(value)) {
      return keys.blame(key,
                        "cannot use a config provider, whose secret could end up in a process's "
                        "arguments; let the command read it");
    }
    // The file may also serve other programs, with providers that only they have.
    if (!is_security_key(key) && key != "bootstrap.servers") continue;
    const Result<std::string> resolved = providers.resolve(key, value);
    if (!resolved) return keys.blame(key, resolved.error().message);
    keys.add(key, *resolved, places[key]);
  }
  return keys;
}

/// From sasl.jaas.config, or else from the JAAS file in $KAFKA_OPTS.
Result<std::optional<JaasEntry>> find_login_module(SecurityKeys& keys, std::string_view mechanism) {
  REGENT_ASSIGN(entry, keys.jaas(client_jaas_key));
  if (entry) return std::move(entry);
  REGENT_ASSIGN(modules, read_jaas_file(keys.environment, {"KafkaClient"}));
  if (modules.empty()) return {std::nullopt};
  return {module_for(modules, mechanism)};
}

Error kerberos_refusal(const SecurityKeys& keys, bool is_default) {
  return keys.blame(
      mechanism_key,
      fmt::format("is {}GSSAPI, and Regent cannot log in with Kerberos. Set it to {} if the "
                  "cluster offers one, or use a client certificate or a delegation token",
                  is_default ? "not set, so it is Kafka's default, " : "", offered_logins));
}

Result<std::shared_ptr<TokenSource>> read_token_login(SecurityKeys& keys, bool is_oauthbearer) {
  REGENT_ASSIGN(found, find_login_module(keys, is_oauthbearer ? "OAuthBearer" : "IAM"));
  const JaasEntry module = found.value_or(JaasEntry{.source = keys.file_name});
  if (!is_oauthbearer) return read_msk_login(keys.environment, module, MskMechanism::aws_msk_iam);
  const bool is_msk = keys.find("sasl.login.callback.handler.class") ==
                      "software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler";
  if (!is_msk || keys.find(token_command_key)) return read_oauth_login(keys, module);
  return read_msk_login(keys.environment, module, MskMechanism::oauthbearer);
}

Status read_client_login(SecurityKeys& keys, ClientSettings& settings) {
  const std::string named = keys.find(mechanism_key).value_or("");
  const std::string name = lower_case(named);
  if (name.empty() || name == "gssapi") return kerberos_refusal(keys, name.empty());
  if (name == "oauthbearer" || name == "aws_msk_iam") {
    REGENT_ASSIGN(tokens, read_token_login(keys, name == "oauthbearer"));
    settings.tokens = std::move(tokens);
    return {};
  }
  const std::optional<Mechanism> mechanism = mechanism_named(name);
  if (!mechanism) {
    return keys.blame(mechanism_key,
                      fmt::format("must be {}, not '{}'", offered_logins, printable(named)));
  }
  REGENT_ASSIGN(module, find_login_module(keys, name));
  if (!module) {
    return keys.blame(client_jaas_key,
                      "is missing, and SASL needs a username and password from it, or from a file "
                      "named by -Djava.security.auth.login.config in $KAFKA_OPTS");
  }
  if (module->module.ends_with("Krb5LoginModule")) {
    return module->blame("is a Kerberos login, and Regent cannot log in with Kerberos");
  }
  REGENT_ASSIGN(login, login_in(*module, *mechanism));
  if (*mechanism != Mechanism::plain && lower_case(module->option("tokenauth")) == "true") {
    settings.tokens = std::make_shared<DelegationToken>(std::move(login));
  } else {
    settings.security.login = std::move(login);
  }
  return {};
}

Result<ClientSettings> read_client_settings(SecurityKeys& keys) {
  const std::string protocol_name = keys.find("security.protocol").value_or("PLAINTEXT");
  const std::optional<SecurityProtocol> protocol = protocol_named(protocol_name);
  if (!protocol) {
    return keys.blame("security.protocol",
                      fmt::format("must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL, not '{}'",
                                  printable(protocol_name)));
  }
  REGENT_ASSIGN(tls, read_tls_keys(keys));
  ClientSettings settings{{protocol->tls, std::move(tls)}};
  if (protocol->sasl) REGENT_TRY(read_client_login(keys, settings));
  return settings;
}

}  // namespace

Result<ClientConfig> parse_client_file(std::string_view text, const std::string& file_name,
                                       const ConfigEnvironment& environment) {
  ConfigProviders providers(environment);
  REGENT_ASSIGN(keys, read_client_keys(text, file_name, providers));
  keys.environment = environment;
  Result<ClientSettings> settings = read_client_settings(keys);
  if (!settings) {
    return Error{settings.error().code, providers.with_placeholders(settings.error().message)};
  }
  KeyStore& trusted = settings->security.tls.trusted;
  const bool trusts_as_java_does = !trusted.is_set();
  if (trusts_as_java_does) trusted = java_truststore(environment);
  const Result<Credentials> credentials = Credentials::load(settings->security, settings->tokens);
  if (credentials) return ClientConfig{file_name, keys.find("bootstrap.servers"), *credentials};
  const Error& error = credentials.error();
  if (trusts_as_java_does && error.message.starts_with("the truststore")) {
    return fail(
        error.code, "$KAFKA_OPTS sets javax.net.ssl.trustStore, but {}",
        conceal(error.message, "ssl.truststore.password", "javax.net.ssl.trustStorePassword"));
  }
  return fail(error.code, "{}: {}", file_name, providers.with_placeholders(error.message));
}

Result<ClientConfig> read_client_file(const std::string& path) {
  REGENT_ASSIGN(text, read_saved_text(path));
  return parse_client_file(text, saved_file_name(path), process_environment());
}

}  // namespace regent
