#include "cluster/model/settings.h"

#include <algorithm>
#include <charconv>

#include "cluster/base/text.h"
#include "cluster/model/config_layers.h"
#include "cluster/model/group_settings.h"

namespace regent {
namespace {

constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();
/// As good as forever, yet safe to add to an Instant, which counts nanoseconds.
constexpr Duration longest_duration = std::chrono::years{100};

const ConfigKey& table_key(std::string_view name) {
  const ConfigKey* key = find_topic_key(name);
  if (key == nullptr) key = find_broker_key(name);
  REGENT_CHECK(key != nullptr);
  return *key;
}

/// Typed reads. A snapshot file may hold any text, so a value that makes no sense is passed over.
class SettingReader {
 public:
  explicit SettingReader(const ConfigLayers& layers) : layers_(layers) {}

  std::int64_t number(const ConfigKey& key) const {
    std::int64_t result = 0;
    layers_.each_value(key, [&](ConfigSource, const std::string& name, const std::string& value) {
      const auto parsed = parse_integer(key.aliases.empty() ? value : in_unit_of(key, name, value));
      if (!parsed || *parsed < key.rule.least || *parsed > key.rule.most) return true;
      result = *parsed;
      return false;
    });
    return result;
  }

  std::string_view text(const ConfigKey& key) const {
    std::string_view result;
    layers_.each_value(key, [&](ConfigSource, const std::string&, const std::string& value) {
      result = value;
      return false;
    });
    return result;
  }

  bool flag(const ConfigKey& key) const { return lower_case(text(key)) == "true"; }
  bool flag(std::string_view name) const { return flag(table_key(name)); }
  std::int64_t number(std::string_view name) const { return number(table_key(name)); }
  std::int32_t count(std::string_view name) const {
    return static_cast<std::int32_t>(number(name));
  }

  Duration duration(std::string_view name, Duration unit = 1ms) const {
    return std::min(number(name), longest_duration / unit) * unit;
  }

  std::optional<std::int64_t> limit(std::string_view name) const {
    const std::int64_t value = number(name);
    return value == no_limit ? std::nullopt : std::optional(value);
  }

  ThrottledReplicas replicas(std::string_view name) const {
    const std::string_view value = text(table_key(name));
    ThrottledReplicas throttled{.all = value == "*"};
    for (const std::string_view item : split(value, ',')) {
      const std::size_t colon = item.find(':');
      if (colon == std::string_view::npos) continue;
      const auto partition = parse_integer(item.substr(0, colon));
      const auto broker = parse_integer(item.substr(colon + 1));
      if (!partition || !broker) continue;
      throttled.listed.emplace(static_cast<PartitionIndex>(*partition),
                               static_cast<BrokerId>(*broker));
    }
    return throttled;
  }

 private:
  ConfigLayers layers_;
};

SettingReader reader_for(const Metadata& metadata, const Topic* topic, const BrokerRecord* broker) {
  return SettingReader(ConfigLayers::of(metadata, topic, broker));
}

bool cleans_by(const SettingReader& read, std::string_view way) {
  return read.text(table_key("cleanup.policy")).find(way) != std::string_view::npos;
}

std::optional<Retention> retention_in(const SettingReader& read) {
  if (!cleans_by(read, "delete")) return std::nullopt;
  Retention retention;
  if (read.number("retention.ms") >= 0) retention.age = read.duration("retention.ms");
  if (read.number("retention.bytes") >= 0) retention.bytes = read.number("retention.bytes");
  return retention;
}

std::optional<Compaction> compaction_in(const SettingReader& read) {
  if (!cleans_by(read, "compact")) return std::nullopt;
  Compaction compaction{.min_lag = read.duration("min.compaction.lag.ms"),
                        .tombstone_retention = read.duration("delete.retention.ms"),
                        .key_memory_bytes = read.number("log.cleaner.dedupe.buffer.size")};
  if (read.limit("max.compaction.lag.ms")) {
    compaction.max_lag = read.duration("max.compaction.lag.ms");
  }
  const std::string_view ratio = read.text(table_key("min.cleanable.dirty.ratio"));
  std::from_chars(ratio.begin(), ratio.end(), compaction.dirty_ratio);
  return compaction;
}

}  // namespace

const BrokerRecord* min_isr_decider(const Metadata& metadata) {
  static const ConfigKey& key = table_key(min_isr_key);
  const BrokerRecord* decider = nullptr;
  std::int64_t highest = 0;
  for (const auto& [id, broker] : metadata.brokers) {
    const std::int64_t value = reader_for(metadata, nullptr, &broker).number(key);
    if (value <= highest) continue;
    highest = value;
    decider = &broker;
  }
  return decider;
}

const BrokerRecord* unclean_election_decider(const Metadata& metadata) {
  static const ConfigKey& key = table_key(unclean_election_key);
  const BrokerRecord* decider = nullptr;
  for (const auto& [id, broker] : metadata.brokers) {
    if (!broker.is_up()) continue;
    if (!reader_for(metadata, nullptr, &broker).flag(key)) return &broker;
    if (decider == nullptr) decider = &broker;
  }
  return decider;
}

TopicPolicy topic_policy(const Metadata& metadata, const Topic& topic) {
  return {
      .min_isr = reader_for(metadata, &topic, min_isr_decider(metadata)).count(min_isr_key),
      .unclean_election = reader_for(metadata, &topic, unclean_election_decider(metadata))
                              .flag(unclean_election_key),
  };
}

std::int32_t min_isr_on(const Metadata& metadata, const Topic& topic, BrokerId broker) {
  return reader_for(metadata, &topic, metadata.broker(broker)).count(min_isr_key);
}

TopicSettings topic_settings(const Metadata& metadata, const Topic& topic, BrokerId broker) {
  const SettingReader read = reader_for(metadata, &topic, metadata.broker(broker));
  return {
      .segment_bytes = read.number("segment.bytes"),
      .segment_age = read.duration("segment.ms"),
      .index_interval_bytes = read.count("index.interval.bytes"),
      .max_message_bytes = read.count("max.message.bytes"),
      .log_append_time = read.text(table_key("message.timestamp.type")) == "LogAppendTime",
      .flush_messages = read.number("flush.messages"),
      .flush_interval =
          read.limit("flush.ms") ? std::optional(read.duration("flush.ms")) : std::nullopt,
      .leader_throttled = read.replicas("leader.replication.throttled.replicas"),
      .follower_throttled = read.replicas("follower.replication.throttled.replicas"),
      .retention = retention_in(read),
      .compaction = compaction_in(read),
  };
}

BrokerSettings broker_settings(const Metadata& metadata, BrokerId broker, const ConfigMap& file) {
  ConfigLayers layers = ConfigLayers::of(metadata, nullptr, metadata.broker(broker));
  layers.file = &file;
  const SettingReader read(layers);
  // A file written for Kafka may set its slow heartbeat and leave our short timeout in force.
  constexpr int heartbeats_per_session = 3;
  const Duration session_timeout = read.duration("broker.session.timeout.ms");
  return {
      .default_replication_factor = read.count("default.replication.factor"),
      .default_partitions = read.count("num.partitions"),
      .auto_create_topics = read.flag("auto.create.topics.enable"),
      .delete_topics = read.flag("delete.topic.enable"),
      .auto_leader_rebalance = read.flag("auto.leader.rebalance.enable"),
      .leader_rebalance_interval = read.duration("leader.imbalance.check.interval.seconds", 1s),
      .controlled_shutdown = read.flag("controlled.shutdown.enable"),
      .handover_timeout = read.duration("regent.shutdown.handover.timeout.ms"),
      .replica_lag_time = read.duration("replica.lag.time.max.ms"),
      .replica_fetch_bytes = read.count("replica.fetch.max.bytes"),
      .heartbeat_interval = std::min(read.duration("broker.heartbeat.interval.ms"),
                                     session_timeout / heartbeats_per_session),
      .session_timeout = session_timeout,
      .unclean_election_wait = read.duration("regent.unclean.election.wait.ms"),
      .disk_stall_timeout = read.duration("regent.disk.stall.timeout.ms"),
      .retention_interval = read.duration("log.retention.check.interval.ms"),
      .compaction_interval = read.duration("log.cleaner.backoff.ms"),
      .leader_throttle = read.limit("leader.replication.throttled.rate"),
      .follower_throttle = read.limit("follower.replication.throttled.rate"),
      .refill_throttle = read.limit("regent.refill.throttled.rate"),
      .rehearses_kafka = !read.text(table_key(rehearsed_kafka_key)).empty(),
      .move_ending =
          enum_named<MoveEnding>(read.text(table_key(move_ending_key))).value_or(MoveEnding::added),
  };
}

bool is_cordoned(const BrokerRecord& broker, const std::vector<std::string>& failed) {
  static const ConfigKey& key = table_key(cordon_key);
  const SettingReader read({.broker = &broker.overrides, .file = &broker.file_configs});
  std::vector<std::string_view> cordoned = split(read.text(key), ',');
  std::ranges::transform(cordoned, cordoned.begin(), trim);
  const auto is_closed = [&](const std::string& path) {
    return std::ranges::count(cordoned, path) + std::ranges::count(failed, path) > 0;
  };
  return is_closed("*") || (!cordoned.empty() && !broker.log_dirs.empty() &&
                            std::ranges::all_of(broker.log_dirs, is_closed));
}

GroupSettings group_settings(const Metadata& metadata, BrokerId broker, const ConfigMap& file) {
  ConfigLayers layers = ConfigLayers::of(metadata, nullptr, metadata.broker(broker));
  layers.file = &file;
  const SettingReader read(layers);
  const std::int32_t factor = read.count("offsets.topic.replication.factor");
  return {
      .offsets_partitions = read.count("offsets.topic.num.partitions"),
      .offsets_replication_factor = factor > 0 ? std::optional(factor) : std::nullopt,
      .offsets_segment_bytes = read.number("offsets.topic.segment.bytes"),
      .offsets_retention = read.duration("offsets.retention.minutes", 1min),
      .offset_metadata_bytes = read.count("offset.metadata.max.bytes"),
      .initial_rebalance_delay = read.duration("group.initial.rebalance.delay.ms"),
      .shortest_session = read.duration("group.min.session.timeout.ms"),
      .longest_session = read.duration("group.max.session.timeout.ms"),
      .most_members = read.count("group.max.size"),
      .memory_bytes = read.number("regent.groups.memory.bytes"),
  };
}

}  // namespace regent
