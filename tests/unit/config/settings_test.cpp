#include "cluster/config/settings.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "cluster/config/config_keys.h"

namespace regent {
namespace {

struct TwoBrokers {
  Metadata metadata;
  BrokerRecord& one =
      metadata.brokers[BrokerId{1}] = {.id = BrokerId{1}, .admin_url = "http://a:1"};
  BrokerRecord& two = metadata.brokers[BrokerId{2}] = {.id = BrokerId{2}};
  Topic& topic = metadata.topics["t"] = {.name = "t"};

  TopicSettings settings() const { return topic_settings(metadata, topic, one.id); }
  TopicPolicy policy() const { return topic_policy(metadata, topic); }
  ConfigEntry entry(ConfigScope scope, std::string_view name, std::string_view key) const {
    const auto entries = describe_configs(metadata, scope, name, one.id);
    const auto found = std::ranges::find(*entries, key, &ConfigEntry::key);
    REQUIRE(found != entries->end());
    return *found;
  }
};

std::string checked(ConfigScope scope, std::string_view key, std::string_view value) {
  const auto result = check_override(scope, key, value);
  return result ? *result : result.error().message;
}

TEST_CASE("every default is a canonical value of its key") {
  for (const ConfigKey& key : config_keys()) {
    INFO(key.name, " ", key.topic_name);
    if (key.built_in) CHECK(*canonical_value(key, key.name, *key.built_in) == *key.built_in);
    CHECK(key.help.empty() != key.effective);
  }
}

TEST_CASE_FIXTURE(TwoBrokers, "the table's defaults are the structs' defaults") {
  const auto of_topic = [](const TopicSettings& s) {
    return std::tuple(s.segment_bytes, s.segment_age, s.index_interval_bytes, s.max_message_bytes,
                      s.log_append_time, s.flush_messages, s.flush_interval);
  };
  const auto of_broker = [](const BrokerSettings& s) {
    return std::tuple(s.default_replication_factor, s.default_partitions, s.auto_create_topics,
                      s.delete_topics, s.auto_leader_rebalance, s.leader_rebalance_interval,
                      s.controlled_shutdown, s.handover_timeout, s.replica_lag_time,
                      s.replica_fetch_bytes, s.heartbeat_interval, s.session_timeout,
                      s.unclean_election_wait, s.disk_stall_timeout, s.leader_throttle,
                      s.follower_throttle, s.refill_throttle);
  };
  CHECK(of_topic(settings()) == of_topic({}));
  CHECK(of_broker(broker_settings({}, one.id, {})) == of_broker({}));
}

TEST_CASE_FIXTURE(TwoBrokers, "topic beats broker beats cluster beats file") {
  one.file_configs["log.roll.hours"] = "2";
  CHECK(settings().segment_age == 2h);
  CHECK(entry(ConfigScope::topic, "t", "segment.ms").value == "7200000");
  one.file_configs["log.roll.ms"] = "4";
  CHECK(settings().segment_age == 4ms);
  metadata.cluster.overrides.values["log.roll.ms"] = "3";
  CHECK(settings().segment_age == 3ms);
  one.overrides.values["log.roll.ms"] = "2";
  CHECK(settings().segment_age == 2ms);
  topic.overrides = {{{"segment.ms", "1"}}, {{"segment.ms", {WallTime{5s}}}}};
  CHECK(settings().segment_age == 1ms);

  const ConfigEntry described = entry(ConfigScope::topic, "t", "segment.ms");
  CHECK(described.expires == WallTime{5s});
  std::string synonyms;
  for (const ConfigSynonym& synonym : described.synonyms) {
    synonyms += fmt::format("{}:{}={} ", name_of(synonym.source), synonym.key, *synonym.value);
  }
  CHECK(synonyms ==
        "topic:segment.ms=1 broker:log.roll.ms=2 cluster:log.roll.ms=3 file:log.roll.ms=4 "
        "file:log.roll.hours=2 built_in:log.roll.ms=604800000 ");
}

TEST_CASE_FIXTURE(TwoBrokers, "where brokers differ the safest value holds, and is described") {
  one.file_configs = {{"unclean.leader.election.enable", "true"}};
  two.file_configs = {{"min.insync.replicas", "2"}};
  CHECK(policy().min_isr == 2);
  CHECK_FALSE(policy().unclean_election);
  CHECK(entry(ConfigScope::topic, "t", min_isr_key).value == "2");
  CHECK(entry(ConfigScope::topic, "t", unclean_election_key).value == "false");
  two.liveness = Liveness::down;
  CHECK(policy().min_isr == 2);
  CHECK(policy().unclean_election);
  topic.overrides.values = {{"min.insync.replicas", "1"},
                            {"unclean.leader.election.enable", "false"}};
  CHECK(policy().min_isr == 1);
  CHECK_FALSE(policy().unclean_election);
}

TEST_CASE_FIXTURE(TwoBrokers, "extreme and senseless values stay harmless") {
  topic.overrides.values = {{"segment.ms", "9223372036854775807"}, {"segment.bytes", "lots"}};
  CHECK(Instant{} + settings().segment_age > Instant{} + 24h * 365);
  CHECK(settings().segment_bytes == TopicSettings{}.segment_bytes);
  CHECK(
      broker_settings({}, one.id, {{"broker.heartbeat.interval.ms", "2000"}}).heartbeat_interval ==
      500ms);
}

TEST_CASE_FIXTURE(TwoBrokers, "throttled replicas are listed or all") {
  topic.overrides.values = {{"leader.replication.throttled.replicas", "0:1,3:2"},
                            {"follower.replication.throttled.replicas", "*"}};
  CHECK(settings().leader_throttled.includes(3, two.id));
  CHECK_FALSE(settings().leader_throttled.includes(3, one.id));
  CHECK(settings().follower_throttled.includes(7, one.id));
}

TEST_CASE_FIXTURE(TwoBrokers, "a broker is described with its admin URL") {
  CHECK(entry(ConfigScope::broker, "1", admin_url_key).value == "http://a:1");
  CHECK(entry(ConfigScope::broker, "2", "broker.id").value == "2");
  CHECK(entry(ConfigScope::broker, "1", "log.dirs").read_only);
  CHECK(describe_configs(metadata, ConfigScope::cluster, "", {})->empty());
  CHECK(describe_configs(metadata, ConfigScope::broker, "4294967297", {}).error().code ==
        ErrorCode::unknown_broker);
  CHECK(describe_configs(metadata, ConfigScope::topic, "u", {}).error().code ==
        ErrorCode::unknown_topic);
}

TEST_CASE("an override is made canonical or refused with the way out") {
  using enum ConfigScope;
  CHECK(checked(topic, "unclean.leader.election.enable", "TRUE ") == "true");
  CHECK(checked(topic, "cleanup.policy", "Compact, delete") == "compact,delete");
  CHECK(checked(topic, "leader.replication.throttled.replicas", "0:1, 1:2") == "0:1,1:2");
  CHECK(checked(topic, "min.cleanable.dirty.ratio", ".50") == "0.5");
  CHECK(checked(topic, "retention.ms", "7d") ==
        "retention.ms must be a whole number, -1 or more, not '7d'");
  CHECK(checked(topic, "retension.ms", "1").ends_with("did you mean retention.ms?"));
  CHECK(checked(cluster, "segment.ms", "1").ends_with("did you mean log.roll.ms?"));
  CHECK(checked(cluster, "log.roll.hours", "1").ends_with("set log.roll.ms instead"));
  CHECK(checked(broker, "log.dirs", "/a").ends_with("set it in server.properties and restart"));
  CHECK_FALSE(check_override(topic, "leader.replication.throttled.replicas", "0:1:2").ok());
}

TEST_CASE("keys that are only stored say so") {
  CHECK(has_effect("segment.bytes"));
  CHECK(has_effect("log.roll.hours"));
  CHECK(has_effect("retention.ms"));
  CHECK_FALSE(has_effect("preallocate"));
  CHECK_FALSE(has_effect("no.such.key"));
}

}  // namespace
}  // namespace regent
