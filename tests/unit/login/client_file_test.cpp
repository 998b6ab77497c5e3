#include "admin/login/client_file.h"

#include <doctest/doctest.h>

#include "cluster/config/files/config_providers.h"
#include "cluster/config/files/kafka_opts.h"

namespace regent {
namespace {

using Texts = std::map<std::string, std::string>;

ConfigEnvironment environment_of(const Texts& variables, const Texts& files = {}) {
  return {.variable =
              [variables](const std::string& name) {
                return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
              },
          .read_file = [files](const std::string& path) -> Result<std::string> {
            if (files.contains(path)) return files.at(path);
            return fail(ErrorCode::invalid_input, "{} cannot be read", path);
          }};
}

/// The value that `key` gets, or the error.
std::string resolved(const std::string& key, const std::string& value, Texts file = {}) {
  const std::string package = "org.apache.kafka.common.config.provider.";
  file.insert({{"config.providers", "f, d,e,vault"},
               {"config.providers.f.class", package + "FileConfigProvider"},
               {"config.providers.d.class", package + "DirectoryConfigProvider"},
               {"config.providers.e.class", package + "EnvVarConfigProvider"},
               {"config.providers.vault.class", "com.example.Vault"}});
  ConfigProviders providers(environment_of(
      {{"A", "1"}, {"NESTED", "${e:A}"}, {"EMPTY", ""}},
      {{"/etc/s", "pw=2\nwith\\:colon=3\n"}, {"/etc/bad", "s3cret\\u12"}, {"/run/pw", "4\n"}}));
  providers.declare(file);
  const Result<std::string> result = providers.resolve(key, value);
  return result ? *result : result.error().message;
}

void check_says(const std::string& message, std::string_view words) {
  CHECK_MESSAGE(message.find(words) != std::string::npos, message);
  CHECK_MESSAGE(message.find("s3cret") == std::string::npos, message);
}

std::string refusal_of(const std::string& text, const ConfigEnvironment& environment = {}) {
  const auto config =
      parse_client_file("security.protocol=SASL_PLAINTEXT\n" + text, "c", environment);
  REQUIRE_FALSE(config.ok());
  CHECK(config.error().code == ErrorCode::invalid_config);
  return config.error().message;
}

ConfigEnvironment with_jaas_file(const std::string& text) {
  return environment_of({{"KAFKA_OPTS", "-Djava.security.auth.login.config==file:/j -Dpw=x"}},
                        {{"/j", text}});
}

TEST_CASE("placeholders are filled in once, wherever they stand") {
  CHECK(resolved("k", "${e:A}-${f:/etc/s:pw}${f:/etc/s:with:colon} ${d:/run:pw}") == "1-23 4");
  CHECK(resolved("k", "${e:NESTED}") == "${e:A}");
  CHECK(resolved("k", "${e:EMPTY}").empty());
  CHECK(resolved("k", "${HOME} $e:A ${e:A") == "${HOME} $e:A ${e:A");
}

TEST_CASE("a placeholder that cannot be filled in is refused with its cause") {
  check_says(resolved("k", "${e:B}"), "uses ${e:B}, but $B is not set");
  check_says(resolved("k", "${e:x:A}"), "only a variable's name");
  check_says(resolved("k", "${f:pw}"), "needs a path");
  check_says(resolved("k", "${f:/etc/s:other}"), "/etc/s has no key 'other'");
  check_says(resolved("k", "${f:/etc/none:pw}"), "/etc/none cannot be read");
  check_says(resolved("k", "${f:/etc/bad:pw}"), "malformed");
  check_says(resolved("k", "${d:/run:../etc/s}"), "directly in /run");
  check_says(resolved("k", "${vault:a:b}"), "'vault' is the Java class com.example.Vault");
  check_says(resolved("k", "${ssm:a:b}"), "'ssm', which the file does not declare");
  check_says(resolved("k", "${file:/etc/s:pw}"), "add config.providers.file.class=org.apache.");
}

TEST_CASE("a provider keeps to what it is allowed") {
  const auto within = [](const std::string& paths) {
    return resolved("k", "${f:/etc/s:pw}", {{"config.providers.f.param.allowed.paths", paths}});
  };
  for (const char* paths : {"/etc", "/x,/etc/", "/etc/s", "/", ""}) CHECK(within(paths) == "2");
  check_says(within("/et"), "does not allow that path");
  check_says(within("etc"), "must list absolute paths");
  check_says(resolved("k", "${e:A}", {{"config.providers.e.param.allowlist.pattern", "("}}),
             "not a regular expression");
}

TEST_CASE("a password may look like a placeholder, unless it is nothing else") {
  CHECK(resolved("ssl.key.password", "a${b:c}d") == "a${b:c}d");
  check_says(resolved("ssl.key.password", "${b:c}"), "does not declare");
  check_says(resolved("sasl.jaas.config", "M required password=\"${b:c}\";"), "does not declare");
}

TEST_CASE("a provider is needed only for the keys that the tools read") {
  const auto config = parse_client_file(
      "config.providers=v,e\nconfig.providers.v.class=x.Y\nschema.registry.auth=${v:a:b}\n"
      "config.providers.e.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider\n"
      "bootstrap.servers=${e:HOST}:9092\n",
      "c", environment_of({{"HOST", "h"}}));
  REQUIRE(config.ok());
  CHECK(config->bootstrap_servers == "h:9092");
}

TEST_CASE("a JAAS file's modules, with system properties filled in") {
  const auto modules = read_jaas_file(
      with_jaas_file(
          "A{M required;};\n//\nB {\n M optional url='a//b/*c' /* c */ p=\"${pw}${/}\";\n"
          "N required; }"),
      {"absent", "B", "A"});
  REQUIRE(modules.ok());
  REQUIRE(modules->size() == 2);
  CHECK(modules->front().options == Texts{{"url", "a//b/*c"}, {"p", "x/"}});
  CHECK(modules->front().source == "/j:4: B");
}

TEST_CASE("a faulty JAAS file is blamed by line, and not quoted") {
  const auto refusal = [](const std::string& text) {
    return refusal_of("sasl.mechanism=PLAIN", with_jaas_file(text));
  };
  check_says(refusal("KafkaClient {\nM required\npassword=\"s3cret\"\n};"),
             "/j:4: the login does not end in ';'");
  check_says(refusal("KafkaClient {\nM required password=\"s3cret;\n};"),
             "/j:2: the login is malformed");
  check_says(refusal("KafkaClient { M required password=\u201cs3cret\u201d; };"), "curly quotes");
  check_says(refusal("KafkaClient { M required password=s3cret;"), "does not end in '};'");
  check_says(refusal("M required password=s3cret;"), "/j:1: this is not the start");
  check_says(refusal("KafkaClient {};\nKafkaClient {};"), "/j:2: there is a second section");
  check_says(refusal("KafkaServer { M required; };"), "no login in a KafkaClient section");
  check_says(refusal("KafkaClient { M required password=s3cret; };"),
             "/j:1: KafkaClient has no username");
  check_says(refusal("KafkaClient { M required password=\"${s3cret}\"; };"),
             "no -D in $KAFKA_OPTS");
  check_says(refusal("KafkaClient { com.sun.Krb5LoginModule required; };"), "with Kerberos");
  check_says(refusal_of("sasl.mechanism=PLAIN",
                        environment_of({{"KAFKA_OPTS", "-Djava.security.auth.login.config=/k"}})),
             "$KAFKA_OPTS names a JAAS file, but /k cannot be read");
}

TEST_CASE("logins that Regent does not have are refused by name") {
  check_says(refusal_of("sasl.mechanism=GSSAPI"),
             "c:2: sasl.mechanism is GSSAPI, and Regent cannot log in with Kerberos");
  check_says(refusal_of("sasl.kerberos.service.name=kafka"), "Kafka's default, GSSAPI");
  check_says(refusal_of("sasl.mechanism=NTLM"), "not 'NTLM'");
  const std::string oauth = "sasl.mechanism=OAUTHBEARER\n";
  check_says(refusal_of(oauth + "sasl.login.callback.handler.class=io.strimzi.Handler"),
             "the Java class io.strimzi.Handler");
  check_says(refusal_of(oauth + "sasl.oauthbearer.jwt.retriever.class=x.JwtBearerJwtRetriever"),
             "x.JwtBearerJwtRetriever");
  check_says(refusal_of(oauth + "sasl.oauthbearer.assertion.file=/a"), "JWT assertion");
}

TEST_CASE("an OAUTHBEARER file that cannot work is refused before anything is sent") {
  const std::string oauth = "sasl.mechanism=OAUTHBEARER\n";
  const std::string url = oauth + "sasl.oauthbearer.token.endpoint.url=";
  check_says(refusal_of(oauth), "token.endpoint.url is missing");
  check_says(refusal_of(url + "https://me:s3cret@127.0.0.1/t"), "with no password in it");
  check_says(refusal_of(url + "http://127.0.0.1/t"), "client.id is missing");
  check_says(refusal_of(url + "http://127.0.0.1/t\nsasl.jaas.config=M required clientId=a;"),
             "client.secret is missing");
  check_says(refusal_of(url + "file:/t\nsasl.jaas.config=M required extension_auth=s3cret;"),
             "extension 'auth'");
  check_says(refusal_of(oauth + "config.providers=e\nconfig.providers.e.class=E\n"
                                "regent.oauthbearer.token.command=get ${e:PW}"),
             "cannot use a config provider");
}

}  // namespace
}  // namespace regent
