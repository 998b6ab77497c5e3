#include "cluster/config/files/server_properties.h"

#include <doctest/doctest.h>

namespace regent {
namespace {

/// Adds the one key that is required, unless the text has it.
Result<LoadedConfig> try_load(std::string text, std::vector<std::string> overrides = {}) {
  if (text.find("log.dir=") == std::string::npos && text.find("log.dirs=") == std::string::npos) {
    text += "\nlog.dirs=/data";
  }
  return load_broker_config({"server.properties", std::move(text), std::move(overrides), "/srv"});
}

LoadedConfig load(std::string text, std::vector<std::string> overrides = {}) {
  auto loaded = try_load(std::move(text), std::move(overrides));
  REQUIRE_MESSAGE(loaded.ok(), loaded.error().message);
  return *loaded;
}

void check_refused(const std::string& text, std::string_view start) {
  const auto loaded = try_load(text);
  INFO(text);
  REQUIRE_FALSE(loaded.ok());
  CHECK(loaded.error().code == ErrorCode::invalid_config);
  CHECK_MESSAGE(loaded.error().message.starts_with("server.properties:" + std::string(start)),
                loaded.error().message);
}

TEST_CASE("a file with only log.dirs is standalone broker 1 on loopback") {
  const auto [config, standalone, warnings] = load("");
  CHECK(config.id == BrokerId{1});
  CHECK(to_string(config.listener) == "127.0.0.1:9092");
  CHECK(config.advertised == config.listener);
  CHECK(config.admin_url == "http://127.0.0.1:10092");
  CHECK(config.metadata_dir == "/data/regent-metadata");
  CHECK(standalone);
  CHECK(warnings.empty());
}

TEST_CASE("several voters name the quorum store, and a list that cannot work is refused") {
  const std::string key = "controller.quorum.voters";
  const LoadedConfig loaded =
      load(key + "=3@c:9092, 1@a:9092,2@[::1]:9093\nmetadata.log.dir=/fast\nlog.dirs=/a");
  CHECK(loaded.config.quorum_voters == std::vector<VoterAddress>{{BrokerId{1}, {"a", 9092}},
                                                                 {BrokerId{2}, {"::1", 9093}},
                                                                 {BrokerId{3}, {"c", 9092}}});
  CHECK(loaded.config.metadata_dir == "/fast/regent-quorum");
  CHECK_FALSE(loaded.standalone);

  check_refused(key + "=1@a:9093,2@b:9093", "1: " + key + " gives this broker port 9093");
  check_refused(key + "=2@a:1,2@b:1", "1: " + key + " repeats");
  check_refused(key + "=2@a:1,3@a:1", "1: " + key + " repeats");
  for (const char* bad : {"a:1", "x@a:1", "-2@a:1", "2@a", "2@:1", "@", "2@", "4294967298@a:1"}) {
    check_refused(fmt::format("{}=3@b:1,{}", key, bad), "1: " + key + " must list id@host:port");
  }
  check_refused(key + "=2@a:1,3@b:1\nzookeeper.connect=zk", "1: " + key + " and zookeeper.connect");
  check_refused("controller.quorum.bootstrap.servers=a:1,b:1",
                "1: controller.quorum.bootstrap.servers lists 2 servers");
}

TEST_CASE("a KRaft file loads, with one warning") {
  const LoadedConfig loaded = load(
      "process.roles=broker,controller\nnode.id=4\ncontroller.quorum.voters=4@localhost:9093\n"
      "listeners=PLAINTEXT://:9092,CONTROLLER://:9093\ninter.broker.listener.name=PLAINTEXT\n"
      "advertised.listeners=PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093\n"
      "controller.listener.names=CONTROLLER\n"
      "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL\n"
      "socket.send.buffer.bytes=102400\nlog.retention.hours=168\nlog.segment.bytes=1073741824\n"
      "ssl.key.password=secret\n");
  CHECK(loaded.config.id == BrokerId{4});
  CHECK(to_string(loaded.config.advertised) == "localhost:9092");
  CHECK(loaded.standalone);
  CHECK_FALSE(loaded.config.file.contains("ssl.key.password"));
  CHECK(loaded.warnings ==
        std::vector<std::string>{"These settings of server.properties have no effect in Regent: "
                                 "socket.send.buffer.bytes, ssl.key.password"});
}

TEST_CASE("a ZooKeeper file loads") {
  const LoadedConfig loaded =
      load("broker.id=0\nbroker.rack=a\nzookeeper.connect=one:2182, two/regent/\nlog.dir=a/,/b\n");
  CHECK(loaded.config.id == BrokerId{0});
  CHECK(loaded.config.rack == "a");
  CHECK(loaded.config.zookeeper_connect == "one:2182,two:2181/regent");
  CHECK(load("zookeeper.connect=[::1]/r").config.zookeeper_connect == "[::1]:2181/r");
  CHECK(loaded.config.log_dirs == std::vector<std::string>{"/srv/a", "/b"});
  CHECK_FALSE(loaded.standalone);
}

TEST_CASE("the last value counts, and is stored in one spelling") {
  const LoadedConfig loaded = load(
      "num.partitions=x\nnum.partitions=+03\nauto.create.topics.enable = FALSE \n"
      "broker.rack=\nregent.capabilities=\n");
  CHECK(loaded.config.file == ConfigMap{{"num.partitions", "3"},
                                        {"log.dirs", "/data"},
                                        {"auto.create.topics.enable", "false"},
                                        {"regent.capabilities", ""}});
}

TEST_CASE("an override beats the file under either name of a key") {
  const LoadedConfig loaded = load("node.id=1\nlog.dirs=/a\n", {"broker.id=2", "log.dir=/b"});
  CHECK(loaded.config.id == BrokerId{2});
  CHECK(loaded.config.log_dirs == std::vector<std::string>{"/b"});
  CHECK(try_load("", {"num.partitions=0"}).error().message ==
        "--override: num.partitions must be a whole number, 1 or more, not '0'");
  CHECK_FALSE(try_load("", {"num.partitions"}).ok());
}

TEST_CASE("a misspelt key is pointed out") {
  CHECK(load("num.partition=2\nsegment.bytes=100")
            .warnings.at(0)
            .ends_with("num.partition (did you mean num.partitions?), "
                       "segment.bytes (did you mean log.segment.bytes?)"));
  check_refused("min.insync.replica=2", "1: min.insync.replica is not a broker's key; write");
  check_refused("\\u001b.authorizer.class.name=x", R"(1: \x1b.authorizer.class.name asks for)");
}

TEST_CASE("the admin port stays on loopback unless it is configured") {
  const std::string open =
      "listeners=PLAINTEXT://0.0.0.0:9\nadvertised.listeners=PLAINTEXT://k:9\n"
      "regent.allow.unauthenticated=true\n";
  CHECK(to_string(load(open).config.admin_listener) == "127.0.0.1:1009");
  CHECK(load(open + "regent.admin.listener=0.0.0.0:80").config.admin_url == "http://k:80");
  CHECK(load(open + "regent.admin.url=http://[::1]:81/").config.admin_url == "http://[::1]:81");
}

TEST_CASE("what will not be reachable is warned of") {
  CHECK(load("advertised.listeners=PLAINTEXT://k:9092").warnings.at(0).find("loopback only") !=
        std::string::npos);
}

TEST_CASE("a bad value names the file, line and key") {
  check_refused("\n\nnum.partitions=three", "3: num.partitions must be a whole number");
  check_refused("num.partitions=2147483648", "1: num.partitions must be a whole number from 1 to");
  check_refused("log.roll.hours=9223372036854775807", "1: log.roll.hours must be");
  check_refused("delete.topic.enable=yes", "1: delete.topic.enable must be true or false");
  check_refused("log.dirs=/data # fast", "1: log.dirs has a comment");
  check_refused("log.dirs=\"/data\"", "1: log.dirs has quotes");
  check_refused("log.dirs=", "1: log.dirs must name the folder");
  check_refused("log.dirs=/a,/a/", "1: log.dirs lists /a and /a");
  check_refused("log.dirs=/a\nregent.metadata.dir=/a", "2: regent.metadata.dir must not");
  check_refused("broker.id=1\nnode.id=2", "2: node.id is 2 but broker.id is 1");
  check_refused("listeners=localhost:9092", "1: listeners must be");
  check_refused("listeners=PLAINTEXT://:65536", "1: listeners must be");
  check_refused("listeners=PLAINTEXT://:65000", "1: listeners leaves no room");
  check_refused("listeners=PLAINTEXT://0.0.0.0:9092", "1: listeners would send clients");
  check_refused("listeners=MINE://:9092", "1: listeners names MINE");
  check_refused("advertised.listeners=OTHER://a:1", "1: advertised.listeners has no address");
  check_refused("zookeeper.connect=a:1/x,b:1/x", "1: zookeeper.connect must be");
  check_refused("zookeeper.connect=a:1/..", "1: zookeeper.connect must be");
  check_refused("regent.capabilities=histories", "1: regent.capabilities must be a list of");
}

TEST_CASE("what Regent cannot be is refused") {
  check_refused("process.roles=controller", "1: process.roles asks for");
  check_refused("security.inter.broker.protocol=SSL", "1: security.inter.broker.protocol is not");
  check_refused("zookeeper.ssl.client.enable=true", "1: zookeeper.ssl.client.enable asks for TLS");
}

const std::string sasl_keys =
    "sasl.enabled.mechanisms=PLAIN\nsuper.users=User:a\n"
    "sasl.jaas.config=M required username=\"b\" password=\"s3cret\" user_a='x y';\n";

TEST_CASE("a port beyond loopback needs authentication, or the one setting that waives it") {
  check_refused("listeners=PLAINTEXT://k:9", "1: listeners reaches beyond loopback (k:9)");
  check_refused("listeners=PLAINTEXT://127.k:9", "1: listeners reaches beyond loopback");
  check_refused("regent.admin.listener=k:9", "1: regent.admin.listener reaches beyond loopback");
  const std::string tls = "ssl.keystore.location=k\nssl.truststore.location=t\n";
  check_refused("listeners=SSL://k:9\nssl.client.auth=requested\n" + tls, "1: listeners reaches");
  CHECK(load("listeners=SSL://k:9\nssl.client.auth=required\n" + tls).config.admin_url ==
        "https://k:1009");
  CHECK(load("listeners=SASL_PLAINTEXT://k:9\n" + sasl_keys).config.admin_url ==
        "http://127.0.0.1:1009");
  check_refused("regent.admin.listener=k:8\nlisteners=SASL_PLAINTEXT://k:9\n" + sasl_keys,
                "1: regent.admin.listener reaches beyond loopback, where passwords");
  CHECK(load("listeners=PLAINTEXT://k:9\nregent.allow.unauthenticated=true")
            .warnings.at(0)
            .starts_with("listeners reaches beyond loopback"));
}

TEST_CASE("users come from the JAAS entry, and no secret from the file is kept with the rest") {
  const std::string file = "listeners=SASL_PLAINTEXT://:9\n" + sasl_keys;
  const LoadedConfig loaded = load(file);
  CHECK(loaded.config.security.passwords == ConfigMap{{"a", "x y"}, {"b", "s3cret"}});
  CHECK(loaded.config.file ==
        ConfigMap{{"listeners", "SASL_PLAINTEXT://:9"}, {"log.dirs", "/data"}});
  CHECK(loaded.warnings.empty());
  CHECK(load(file + "MIGHAgEAMBMGByqGSM49AgEG\n").warnings.at(0).ends_with("properties:5"));
  CHECK(
      try_load(file, {"ssl.key.password=s3cret"}).error().message.starts_with("--override cannot"));
  for (const char* broken : {"M required password=\"s3cret;", "M required password=s3cret",
                             "s3cret", "M required password=\"s3cret\";"}) {
    const std::string message = try_load(file + "sasl.jaas.config=" + broken).error().message;
    CHECK(message.starts_with("server.properties:5: sasl.jaas.config "));
    CHECK(message.find("s3cret") == std::string::npos);
  }
}

TEST_CASE("security that would not be what was meant is refused") {
  check_refused("listeners=SSL://:9", "1: listeners uses TLS, so set ssl.keystore.location");
  check_refused("ssl.client.auth=required\nlisteners=SSL://:9\nssl.keystore.location=k",
                "1: ssl.client.auth needs ssl.truststore.location");
  check_refused("listeners=SASL_PLAINTEXT://:9\n" + sasl_keys + "super.users=User:a,User:b",
                "5: super.users must be User:NAME;User:NAME");
  check_refused("zookeeper.connect=z/r\nzookeeper.set.acl=true", "2: zookeeper.set.acl needs");
  check_refused("zookeeper.connect=z\nregent.zookeeper.digest=u:p", "1: zookeeper.connect needs a");
}

}  // namespace
}  // namespace regent
