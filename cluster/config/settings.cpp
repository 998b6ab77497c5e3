#include "cluster/config/settings.h"

#include <algorithm>

#include "cluster/config/group_settings.h"
#include "cluster/config/setting_reader.h"

namespace regent {

const BrokerRecord* min_isr_decider(const Metadata& metadata) {
  static const ConfigKey& key = table_key(min_isr_key);
  const BrokerRecord* decider = nullptr;
  std::pair<std::int64_t, bool> highest;
  for (const auto& [id, broker] : metadata.brokers) {
    // On a tie prefer a broker that sets nothing, since the topic's own default may be above 1.
    const std::pair value(reader_for(metadata, nullptr, &broker).number(key),
                          !broker.file_configs.contains(key.name));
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
  const Duration either_way = read.duration("message.timestamp.difference.max.ms");
  const Duration before = std::min(read.duration("message.timestamp.before.max.ms"), either_way);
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
      .timestamp_after = std::min(read.duration("message.timestamp.after.max.ms"), either_way),
      .timestamp_before = before < longest_duration ? std::optional(before) : std::nullopt,
      .cleanup = cleanup_in(read),
  };
}

BrokerSettings broker_settings(const Metadata& metadata, BrokerId broker, const ConfigMap& file) {
  ConfigLayers layers = ConfigLayers::of(metadata, nullptr, metadata.broker(broker));
  layers.file = &file;
  const SettingReader read(layers);
  // A file written for Kafka may set its slow heartbeat and leave our short timeout in force.
  constexpr int heartbeats_per_session = 3;
  const Duration session_timeout = read.duration("broker.session.timeout.ms");
  // Whoever has raised the session timeout wants such pauses to be borne.
  bool is_patient = session_timeout > BrokerSettings().session_timeout;
  layers.each_value(table_key("regent.freeze.timeout.ms"), [&](ConfigSource source, auto&, auto&) {
    is_patient = is_patient && source == ConfigSource::built_in;
    return false;
  });
  const std::int32_t factor = read.count("default.replication.factor");
  return {
      .default_replication_factor = factor > 0 ? std::optional(factor) : std::nullopt,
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
      .freeze_timeout = is_patient ? session_timeout : read.duration("regent.freeze.timeout.ms"),
      .unclean_election_wait = read.duration("regent.unclean.election.wait.ms"),
      .disk_stall_timeout = read.duration("regent.disk.stall.timeout.ms"),
      .retention_interval = read.duration("log.retention.check.interval.ms"),
      .compaction_interval = read.duration("log.cleaner.backoff.ms"),
      .leader_throttle = read.limit("leader.replication.throttled.rate"),
      .follower_throttle = read.limit("follower.replication.throttled.rate"),
      .refill_throttle = read.limit("regent.refill.throttled.rate"),
      .log_dir_throttle = read.limit(log_dir_throttle_key),
      .rehearses_kafka = !read.text(table_key(rehearsed_kafka_key)).empty(),
      .move_ending =
          enum_named<MoveEnding>(read.text(table_key(move_ending_key))).value_or(MoveEnding::added),
  };
}

namespace {

std::vector<std::string_view> cordoned_paths(const BrokerRecord& broker) {
  static const ConfigKey& key = table_key(cordon_key);
  const SettingReader read({.broker = &broker.overrides, .file = &broker.file_configs});
  std::vector<std::string_view> cordoned = split(read.text(key), ',');
  std::ranges::transform(cordoned, cordoned.begin(), trim);
  return cordoned;
}

}  // namespace

bool is_log_dir_cordoned(const BrokerRecord& broker, std::string_view path) {
  return std::ranges::any_of(cordoned_paths(broker), [&](std::string_view listed) {
    return listed == path || listed == "*";
  });
}

bool is_cordoned(const BrokerRecord& broker, const std::vector<std::string>& failed) {
  const std::vector<std::string_view> cordoned = cordoned_paths(broker);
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
  const ConfigMap agreed = agreed_cleanup_keys(metadata);
  return {
      .offsets_partitions = read.count("offsets.topic.num.partitions"),
      .offsets_replication_factor = factor > 0 ? std::optional(factor) : std::nullopt,
      .offsets_segment_bytes = read.number("offsets.topic.segment.bytes"),
      .offsets_retention =
          SettingReader({.file = &agreed}).duration("offsets.retention.minutes", 1min),
      .offset_metadata_bytes = read.count("offset.metadata.max.bytes"),
      .initial_rebalance_delay = read.duration("group.initial.rebalance.delay.ms"),
      .shortest_session = read.duration("group.min.session.timeout.ms"),
      .longest_session = read.duration("group.max.session.timeout.ms"),
      .most_members = read.count("group.max.size"),
      .memory_bytes = read.number("regent.groups.memory.bytes"),
  };
}

}  // namespace regent
