#include <doctest/doctest.h>

#include "cluster/config/files/server_properties.h"

namespace regent {
namespace {

Result<LoadedConfig> load_listeners_of(const std::string& text) {
  return load_broker_config({"server.properties", text + "\nlog.dirs=/data", {}, "/srv"});
}

BrokerConfig config_with(const std::string& text) {
  auto loaded = load_listeners_of(text);
  REQUIRE_MESSAGE(loaded.ok(), loaded.error().message);
  return loaded->config;
}

void check_listeners_refused(const std::string& text, std::string_view words) {
  const auto loaded = load_listeners_of(text);
  INFO(text);
  REQUIRE_FALSE(loaded.ok());
  CHECK_MESSAGE(loaded.error().message.find(words) != std::string::npos, loaded.error().message);
}

const std::string plain_inside =
    "listener.security.protocol.map=IN:PLAINTEXT,OUT:SASL_SSL\n"
    "inter.broker.listener.name=IN\nsuper.users=User:a\n"
    "listener.name.out.sasl.enabled.mechanisms=PLAIN\n"
    "listener.name.out.plain.sasl.jaas.config=M required user_a=\"x\";\n"
    "listener.name.out.ssl.keystore.location=k\n";

TEST_CASE("each listener has its own advertised address") {
  const BrokerConfig config = config_with(
      "listeners=CONTROLLER://:29093,PLAINTEXT_HOST://:9092,PLAINTEXT://:19092\n"
      "advertised.listeners=PLAINTEXT_HOST://localhost:29092,PLAINTEXT://broker:19092\n"
      "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT_HOST:PLAINTEXT\n"
      "inter.broker.listener.name=PLAINTEXT\ncontroller.listener.names=CONTROLLER");
  CHECK(to_string(config.advertised) == "broker:19092");
  REQUIRE(config.client_listeners.size() == 1);
  CHECK(config.client_listeners[0].name == "plaintext_host");
  CHECK(to_string(config.client_listeners[0].listener) == "127.0.0.1:9092");
  CHECK(to_string(config.client_listeners[0].advertised) == "localhost:29092");
  CHECK_FALSE(config.client_listeners[0].security.has_anonymous_role);
  CHECK(config.admin_url == "http://127.0.0.1:20092");
}

TEST_CASE("the admin API takes the best protected listener's users and keys") {
  const auto loaded = load_listeners_of("listeners=OUT://k:9,IN://:7\n" + plain_inside);
  REQUIRE_MESSAGE(loaded.ok(), loaded.error().message);
  CHECK(loaded->warnings.empty());
  CHECK_FALSE(loaded->config.security.has_users());
  CHECK(loaded->config.api_security().passwords == ConfigMap{{"a", "x"}});
  CHECK(loaded->config.admin_url == "https://k:1009");
  check_listeners_refused(
      "listeners=OUT://k:9,IN://:7\nregent.admin.listener.name=IN\n" + plain_inside,
      "names a listener without logins");
}

TEST_CASE("every listener beyond loopback needs authentication") {
  check_listeners_refused("listeners=OUT://k:9,IN://k:7\n" + plain_inside, "beyond loopback (k:7)");
  check_listeners_refused(
      "listeners=A://:1,B://k:2\nlistener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT",
      "beyond loopback (k:2)");
}

TEST_CASE("listeners that are ambiguous or clash are refused") {
  check_listeners_refused("listeners=PLAINTEXT://:1,SSL://:2", "set inter.broker.listener.name");
  check_listeners_refused("listeners=PLAINTEXT://:1,plaintext://:2", "repeats the name");
  check_listeners_refused("listeners=OUT://:9,IN://127.0.0.1:9\n" + plain_inside,
                          "repeats the address");
  check_listeners_refused("listeners=OUT://:9,IN://:1009\n" + plain_inside, "has the admin port");
  check_listeners_refused(
      "listeners=OUT://:9,IN://:7\nadvertised.listeners=IN://a:7\n" + plain_inside,
      "has no address for the listener OUT");
  CHECK(config_with("listeners=SSL://:2,PLAINTEXT://:1\nssl.keystore.location=k\n"
                    "security.inter.broker.protocol=PLAINTEXT")
            .listener.port == 1);
}

}  // namespace
}  // namespace regent
