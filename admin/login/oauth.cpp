#include "admin/login/oauth.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "admin/login/credential_command.h"
#include "admin/login/expiring_cache.h"
#include "admin/login/token_endpoint.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/config/files/kafka_opts.h"
#include "cluster/security/sasl_client.h"

namespace regent {
namespace {

using SaslExtensions = std::map<std::string, std::string>;

constexpr const char* token_url_key = "sasl.oauthbearer.token.endpoint.url";
constexpr std::string_view oauth_package = "org.apache.kafka.common.security.oauthbearer.";

/// Where tokens come from.
struct TokenOrigin {
  std::string name;  ///< For errors, after "the token from".
  ExpiringCache<BearerToken>::Fetch fetch;
  Duration longest_reuse = 24h;
};

class OAuthTokens final : public TokenSource {
 public:
  OAuthTokens(TokenOrigin origin, SaslExtensions extensions)
      : origin_(std::move(origin.name)),
        extensions_(std::move(extensions)),
        tokens_(std::move(origin.fetch), origin.longest_reuse) {}

  Status refresh() override {
    REGENT_TRY(tokens_.get());
    return {};
  }

  Result<SaslClient> begin_login(const std::string& /*host*/) override {
    REGENT_ASSIGN(token, tokens_.get());
    std::string description = "the token from " + origin_;
    // The broker judges this, since our clock may be the wrong one.
    if (token.expires_at && *token.expires_at <= token_clock_now()) {
      description += fmt::format(", which expired at {},", to_string(*token.expires_at));
    }
    return SaslClient(TokenLogin{
        "OAUTHBEARER", oauthbearer_message(token.text, extensions_), description, {token.text}});
  }

 private:
  std::string origin_;
  SaslExtensions extensions_;
  ExpiringCache<BearerToken> tokens_;
};

Result<BearerToken> token_given_by(const std::string& name, std::string_view text) {
  Result<BearerToken> token = parse_bearer_token(text, token_clock_now());
  if (token) return token;
  return fail(token.error().code, "{} {}", name, token.error().message);
}

TokenOrigin command_origin(const std::string& command) {
  return {token_command_key, [command]() -> Result<BearerToken> {
            REGENT_ASSIGN(output, run_credential_command(command, token_command_key));
            return token_given_by(token_command_key, output);
          }};
}

/// The path of "file:/path", "file:///path" or "file://localhost/path".
std::string path_of_file_url(std::string_view url) {
  url.remove_prefix(url.find(':') + 1);
  if (url.starts_with("//localhost/")) url.remove_prefix(url.find('/', 2));
  if (url.starts_with("///")) url.remove_prefix(2);
  std::string path;
  while (!url.empty()) {
    unsigned char code = 0;
    const bool is_escape = url.size() >= 3 && url[0] == '%' &&
                           std::from_chars(&url[1], &url[1] + 2, code, 16).ptr == &url[1] + 2;
    path += is_escape ? static_cast<char>(code) : url[0];
    url.remove_prefix(is_escape ? 3 : 1);
  }
  return path;
}

TokenOrigin file_origin(const ConfigEnvironment& environment, const std::string& path) {
  const auto fetch = [environment, path]() -> Result<BearerToken> {
    const Result<std::string> text = environment.read_file(path);
    if (!text) return fail(ErrorCode::invalid_config, "the token file {}", text.error().message);
    Result<BearerToken> token = token_given_by("the token file " + printable(path), *text);
    if (token) return token;
    return Error{ErrorCode::invalid_config, token.error().message};
  };
  // Whoever replaces the file may also revoke the token that was in it.
  return {printable(path), fetch, 1s};
}

/// As in Kafka, the endpoint has the ssl.* options of the login module, and not the file's keys.
Result<TlsContext> endpoint_tls(const ConfigEnvironment& environment, const JaasEntry& module) {
  SecurityKeys options;
  options.file_name = module.source;
  for (const auto& [name, value] : module.options) options.add(name, value, module.source);
  REGENT_ASSIGN(config, read_tls_keys(options));
  config.checks_host_name = true;
  if (!config.trusted.is_set()) config.trusted = java_truststore(environment);
  Result<TlsContext> context = TlsContext::load(config);
  if (context) return context;
  return fail(ErrorCode::invalid_config, "for the token endpoint, {}", context.error().message);
}

/// A setting that was a JAAS option before Kafka 4.1, and may now be a key, which wins.
std::string key_or_option(SecurityKeys& keys, const std::string& key, const JaasEntry& module,
                          const std::string& option) {
  return std::string(trim(keys.find(key).value_or(module.option(option))));
}

Result<Duration> endpoint_timeout(SecurityKeys& keys) {
  Duration total = 0ms;
  for (const char* key : {"sasl.login.connect.timeout.ms", "sasl.login.read.timeout.ms"}) {
    const std::optional<std::int64_t> given = parse_integer(keys.find(key).value_or("0"));
    if (!given || *given < 0) return keys.blame(key, "must be a whole number of milliseconds");
    total += *given == 0 ? 5s : std::min<Duration>(Duration(*given), 1h);
  }
  return total;
}

Result<TokenOrigin> endpoint_origin(SecurityKeys& keys, const JaasEntry& module,
                                    const std::string& url_text) {
  const std::optional<TokenUrl> url = parse_token_url(url_text);
  if (!url) {
    return keys.blame(token_url_key,
                      "must be an https://, http:// or file: URL, with no password in it");
  }
  const std::string prefix = "sasl.oauthbearer.client.credentials.client.";
  REGENT_ASSIGN(timeout, endpoint_timeout(keys));
  TokenEndpoint endpoint{
      .url = *url,
      .client_id = key_or_option(keys, prefix + "id", module, "clientId"),
      .client_secret = key_or_option(keys, prefix + "secret", module, "clientSecret"),
      .scope = key_or_option(keys, "sasl.oauthbearer.scope", module, "scope"),
      .encodes_header =
          lower_case(keys.find("sasl.oauthbearer.header.urlencode").value_or("")) == "true",
      .timeout = timeout};
  if (endpoint.client_id.empty()) {
    return keys.blame(prefix + "id", "is missing, and so is clientId in sasl.jaas.config");
  }
  if (endpoint.client_secret.empty()) {
    return keys.blame(prefix + "secret", "is missing, and so is clientSecret in sasl.jaas.config");
  }
  if (url->secure) {
    REGENT_ASSIGN(tls, endpoint_tls(keys.environment, module));
    endpoint.tls = std::move(tls);
  }
  return TokenOrigin{url->shown(), [endpoint] { return request_token(endpoint); }};
}

/// The options whose names start with `prefix`, by the rest of their names.
std::map<std::string, std::string> options_under(const JaasEntry& module, std::string_view prefix) {
  std::map<std::string, std::string> options;
  for (const auto& [name, value] : module.options) {
    if (name.starts_with(prefix)) options[name.substr(prefix.size())] = value;
  }
  return options;
}

/// The unsigned tokens that Kafka's default login makes, for test clusters.
Result<TokenOrigin> unsecured_origin(const JaasEntry& module) {
  Json claims = Json::object();
  for (const auto& [name, value] : options_under(module, "unsecuredLoginStringClaim_")) {
    claims[name] = value;
  }
  for (const auto& [name, value] : options_under(module, "unsecuredLoginNumberClaim_")) {
    const Result<Json> number = parse_json(value);
    if (!number || !number->is_number()) {
      return module.blame(fmt::format("must give a number for the claim {}", printable(name)));
    }
    claims[name] = *number;
  }
  for (const auto& [name, value] : options_under(module, "unsecuredLoginListClaim_")) {
    claims[name] = Json::array();
    if (value.empty()) continue;
    // The first character is the separator.
    for (const std::string_view item : split(std::string_view(value).substr(1), value[0])) {
      claims[name].push_back(std::string(item));
    }
  }
  const std::string given = module.option("unsecuredLoginLifetimeSeconds");
  const std::int64_t seconds = parse_integer(given.empty() ? "3600" : given).value_or(0);
  if (seconds <= 0 || seconds > std::numeric_limits<std::int32_t>::max()) {
    return module.blame("must give a positive number for unsecuredLoginLifetimeSeconds");
  }
  const auto make = [claims, seconds]() -> Result<BearerToken> {
    const auto now = std::chrono::floor<std::chrono::seconds>(token_clock_now());
    Json dated = claims;
    dated["iat"] = now.time_since_epoch().count();
    dated["exp"] = now.time_since_epoch().count() + seconds;
    return BearerToken{
        to_base64url(R"({"alg":"none"})") + '.' + to_base64url(dump_json(dated)) + '.',
        now + std::chrono::seconds(seconds)};
  };
  return TokenOrigin{"the unsecuredLogin options", make};
}

/// Refuses a key that names a Java class other than Kafka's own `known` ones.
Status check_oauth_class(SecurityKeys& keys, const std::string& key,
                         std::initializer_list<std::string_view> known) {
  const std::string named = keys.find(key).value_or("");
  const auto is_named = [&](std::string_view name) {
    return named.starts_with(oauth_package) && named.substr(named.rfind('.') + 1) == name;
  };
  if (named.empty() || std::ranges::any_of(known, is_named)) return {};
  return keys.blame(key,
                    fmt::format("is the Java class {}, which Regent cannot run. Add {}=COMMAND "
                                "to get the token from a program; Kafka's tools ignore that key",
                                printable(named), token_command_key));
}

Status check_oauth_supported(SecurityKeys& keys) {
  REGENT_TRY(check_oauth_class(
      keys, "sasl.login.callback.handler.class",
      {"OAuthBearerLoginCallbackHandler", "OAuthBearerUnsecuredLoginCallbackHandler"}));
  REGENT_TRY(check_oauth_class(
      keys, "sasl.oauthbearer.jwt.retriever.class",
      {"DefaultJwtRetriever", "ClientCredentialsJwtRetriever", "FileJwtRetriever"}));
  for (const char* key :
       {"sasl.oauthbearer.assertion.file", "sasl.oauthbearer.assertion.claim.iss"}) {
    if (keys.find(key).value_or("").empty()) continue;
    return keys.blame(key, fmt::format("asks for a login by JWT assertion, which Regent does not "
                                       "have. Use a client secret, or add {}=COMMAND",
                                       token_command_key));
  }
  return {};
}

Result<TokenOrigin> choose_token_origin(SecurityKeys& keys, const JaasEntry& module) {
  if (const std::string command = keys.find(token_command_key).value_or(""); !command.empty()) {
    return command_origin(command);
  }
  REGENT_TRY(check_oauth_supported(keys));
  const std::string url = keys.find(token_url_key).value_or("");
  if (url.empty()) {
    if (!options_under(module, "unsecuredLogin").empty()) return unsecured_origin(module);
    return keys.blame(token_url_key,
                      fmt::format("is missing, and OAUTHBEARER needs it or {}", token_command_key));
  }
  const std::string allowed_key = "org.apache.kafka.sasl.oauthbearer.allowed.urls";
  if (!java_property_allows(keys.environment, allowed_key, url)) {
    return keys.blame(token_url_key,
                      fmt::format("is not listed in -D{} in $KAFKA_OPTS", allowed_key));
  }
  if (lower_case(url).starts_with("file:")) {
    return file_origin(keys.environment, path_of_file_url(url));
  }
  return endpoint_origin(keys, module, url);
}

Result<SaslExtensions> read_sasl_extensions(const JaasEntry& module) {
  SaslExtensions extensions = options_under(module, "extension_");
  extensions.merge(options_under(module, "unsecuredLoginExtension_"));
  const auto is_letter = [](unsigned char code) { return std::isalpha(code) != 0; };
  const auto is_text = [](char letter) { return letter >= ' ' && letter <= '~'; };
  for (const auto& [name, value] : extensions) {
    if (name.empty() || name == "auth" || !std::ranges::all_of(name, is_letter) || value.empty() ||
        !std::ranges::all_of(value, is_text)) {
      return module.blame(
          fmt::format("has an extension '{}' that SASL does not allow: a name is "
                      "letters other than 'auth', and a value is ASCII text",
                      printable(name)));
    }
  }
  return extensions;
}

}  // namespace

Result<std::shared_ptr<TokenSource>> read_oauth_login(SecurityKeys& keys, const JaasEntry& module) {
  REGENT_ASSIGN(origin, choose_token_origin(keys, module));
  REGENT_ASSIGN(extensions, read_sasl_extensions(module));
  return {std::make_shared<OAuthTokens>(std::move(origin), std::move(extensions))};
}

}  // namespace regent
