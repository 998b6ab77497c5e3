// A .properties file, and the same bytes as a broker's server.properties.

#include "cluster/config/config_keys.h"
#include "cluster/config/files/properties.h"
#include "cluster/config/files/server_properties.h"
#include "tests/fuzz/targets.h"

namespace regent::fuzz {
namespace {

bool run_properties(ByteView input) {
  const auto properties = parse_properties(input, "server.properties");
  if (!succeeded(properties)) return false;
  for (const Property& property : *properties) {
    // After a first line, as in the files that we write: a file that starts with "%PDF-" is
    // refused.
    const auto again =
        parse_properties("#\n" + property_line(property.key, property.value), "again");
    REGENT_CHECK(again->size() == 1 && again->front().key == property.key &&
                 again->front().value == property.value);
  }
  const auto loaded = load_broker_config({"server.properties", Bytes(input), {}, "/srv"});
  if (succeeded(loaded)) std::ranges::for_each(loaded->warnings, check_message);
  return true;
}

std::vector<Bytes> properties_seeds() {
  std::vector<Bytes> seeds{
      "# comment\r\n! another\nbroker.rack : caf\\u00e9\\ud83d\\ude00 \\\n   east\\t\nkey\\ a b\n",
      Bytes(
          "process.roles=broker,controller\nnode.id=4\ncontroller.quorum.voters=4@localhost:9093\n"
          "listeners=PLAINTEXT://localhost:9092,CONTROLLER://:9093\n"
          "controller.listener.names=CONTROLLER\ninter.broker.listener.name=PLAINTEXT\n"
          "advertised.listeners=PLAINTEXT://localhost:9092\n"
          "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL\n"),
      Bytes(
          "broker.id=2\nzookeeper.connect=a:2181,b:2181/regent\nlisteners=PLAINTEXT://[::1]:9092\n"
          "log.dirs=/a,../b\nlog.retention.hours=168\nlog.cleanup.policy=compact,delete\n"),
      Bytes("\xff\xfe"
            "a\0=\0b\0\n\0",
            10),
      Bytes("config.providers=f\nconfig.providers.f.param.allowed.paths=/etc\n"
            "config.providers.f.class=org.apache.kafka.common.config.provider.FileConfigProvider\n"
            "broker.rack=a${f:/etc/zone:name}\n"),
      Bytes("listeners=SASL_PLAINTEXT://:9092\nsasl.enabled.mechanisms=PLAIN\n"
            "sasl.jaas.config=M required username=a /* b */ password=\"c\" user_d='e'; // f\n")};
  for (const ConfigKey& key : config_keys()) {
    if (!key.name.empty()) seeds.push_back(property_line(key.name, key.built_in.value_or("1")));
    for (const KeyAlias& alias : key.aliases) seeds.push_back(property_line(alias.name, "1"));
  }
  // Without log.dirs, loading stops early.
  for (Bytes& seed : seeds) {
    if (!seed.starts_with("\xff")) seed.insert(0, "log.dirs=/data\n");
  }
  return seeds;
}

}  // namespace

const Target properties_target{run_properties, properties_seeds};

}  // namespace regent::fuzz
