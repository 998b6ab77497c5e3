#include "cluster/config/files/unhonoured_keys.h"

#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/config/config_layers.h"

namespace regent {
namespace {

struct UnhonouredKey {
  std::string_view ending;  ///< The end of the key, which may have a listener prefix.
  std::string_view harmless_value;
  std::string_view danger;
};

constexpr std::string_view other_authorizer =
    "asks for an authorizer that Regent does not have, so every login could read every topic. For "
    "ACLs, set authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer";
constexpr std::string_view no_plugins =
    "names a Java class that Regent cannot run, so what that class forbids would be allowed; "
    "remove it to accept that";

constexpr UnhonouredKey unhonoured_keys[] = {
    {"authorizer.class.name", "org.apache.kafka.metadata.authorizer.standardauthorizer",
     other_authorizer},
    {"principal.builder.class",
     "org.apache.kafka.common.security.authenticator.defaultkafkaprincipalbuilder", no_plugins},
    {"sasl.server.callback.handler.class",
     "org.apache.kafka.common.security.plain.internals.plainservercallbackhandler", no_plugins},
    {"policy.class.name", "", no_plugins},
    {"ssl.engine.factory.class", "org.apache.kafka.common.security.ssl.defaultsslenginefactory",
     no_plugins},
    {"log.cleaner.enable", "true",
     "turns compaction off, which Regent cannot do for a whole broker; remove it, and take compact "
     "out of the cleanup.policy of the topics that must keep every record"}};

/// The listener key that replaced a legacy host or port key.
std::optional<std::string> listener_key_for(std::string_view name) {
  if (name == "port" || name == "host.name") return "listeners";
  if (name == "advertised.port" || name == "advertised.host.name") return "advertised.listeners";
  return std::nullopt;
}

bool is_dangerous_to_misspell(const std::string& name) {
  constexpr std::string_view others[] = {"broker.id",
                                         "broker.rack",
                                         "listeners",
                                         "log.dirs",
                                         "zookeeper.connect",
                                         "controller.quorum.voters",
                                         "regent.metadata.dir",
                                         "default.replication.factor",
                                         "offsets.topic.replication.factor",
                                         "min.insync.replicas",
                                         "delete.topic.enable",
                                         "log.flush.interval.messages",
                                         "log.flush.interval.ms",
                                         "authorizer.class.name"};
  const std::string& key = find_broker_key(name)->name;
  return is_cleanup_key(key) || std::ranges::count(others, key) > 0;
}

}  // namespace

std::optional<std::string> danger_in_ignoring(const std::string& name, const std::string& value,
                                              const ConfigMap& file) {
  if (value.empty()) return std::nullopt;
  for (const UnhonouredKey& key : unhonoured_keys) {
    // An authorizer under a prefix would not be read, whatever its class.
    const bool is_misplaced = key.danger == other_authorizer && name != key.ending;
    if (name.ends_with(key.ending) && (is_misplaced || lower_case(value) != key.harmless_value)) {
      return std::string(key.danger);
    }
  }
  if (find_broker_key(name) != nullptr) return std::nullopt;
  if (const auto successor = listener_key_for(name)) {
    // When the newer key is set, Kafka ignores the legacy one too.
    if (file.contains(*successor) || (name == "port" && value == "9092")) return std::nullopt;
    return fmt::format("is not read, so the broker would be at another address; set {} instead",
                       *successor);
  }
  const std::optional<std::string> meant = likely_key(name, false);
  if (!meant || file.contains(*meant) || !is_dangerous_to_misspell(*meant)) return std::nullopt;
  return fmt::format("is not a broker's key; write {} if that was meant, or remove it", *meant);
}

}  // namespace regent
