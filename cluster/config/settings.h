#pragma once

// The values in force, typed. A topic's override beats a broker's, which beats the cluster's,
// which beats the broker's file, which beats the default.

#include <cstdint>
#include <limits>
#include <set>

#include "cluster/base/result.h"
#include "cluster/model/admin_requests.h"
#include "cluster/model/cleanup.h"
#include "cluster/model/metadata.h"

namespace regent {

/// The value of {leader,follower}.replication.throttled.replicas.
struct ThrottledReplicas {
  bool all = false;
  std::set<std::pair<PartitionIndex, BrokerId>> listed;
  bool includes(PartitionIndex partition, BrokerId broker) const {
    return all || listed.contains({partition, broker});
  }
};

/// A topic's settings that the controller acts on. They must be the same whoever is controller, so
/// where brokers' files differ the safest value holds: the highest min ISR of any known broker, and
/// unclean election only if every broker that is up asks for it.
struct TopicPolicy {
  std::int32_t min_isr = 1;       ///< min.insync.replicas, not yet capped
  bool unclean_election = false;  ///< unclean.leader.election.enable
};

/// A topic's settings on one broker.
struct TopicSettings {
  std::int64_t segment_bytes = 1 << 30;        ///< segment.bytes
  Duration segment_age = 168h;                 ///< segment.ms
  std::int32_t index_interval_bytes = 4096;    ///< index.interval.bytes
  std::int32_t max_message_bytes = 1'048'588;  ///< max.message.bytes
  bool log_append_time = false;                ///< message.timestamp.type
  std::int64_t flush_messages = std::numeric_limits<std::int64_t>::max();  ///< flush.messages
  std::optional<Duration> flush_interval;                                  ///< flush.ms
  ThrottledReplicas leader_throttled;
  ThrottledReplicas follower_throttled;
  Duration timestamp_after = 1h;             ///< message.timestamp.after.max.ms
  std::optional<Duration> timestamp_before;  ///< message.timestamp.before.max.ms
  Cleanup cleanup;
};

/// Which of a move's target replicas must be in sync before it ends.
REGENT_ENUM(MoveEnding, added, all_when_shrinking, all)

struct BrokerSettings {
  std::optional<std::int32_t> default_replication_factor;  ///< default.replication.factor
  std::int32_t default_partitions = 1;                     ///< num.partitions
  bool auto_create_topics = true;                          ///< auto.create.topics.enable
  bool delete_topics = true;                               ///< delete.topic.enable
  bool auto_leader_rebalance = true;                       ///< auto.leader.rebalance.enable
  Duration leader_rebalance_interval = 300s;      ///< leader.imbalance.check.interval.seconds
  bool controlled_shutdown = true;                ///< controlled.shutdown.enable
  Duration handover_timeout = 5s;                 ///< regent.shutdown.handover.timeout.ms
  Duration replica_lag_time = 30s;                ///< replica.lag.time.max.ms
  std::int32_t replica_fetch_bytes = 1 << 20;     ///< replica.fetch.max.bytes
  Duration heartbeat_interval = 200ms;            ///< broker.heartbeat.interval.ms
  Duration session_timeout = 1500ms;              ///< broker.session.timeout.ms
  Duration freeze_timeout = 500ms;                ///< regent.freeze.timeout.ms
  Duration unclean_election_wait = 2s;            ///< regent.unclean.election.wait.ms
  Duration disk_stall_timeout = 30s;              ///< regent.disk.stall.timeout.ms
  Duration retention_interval = 300s;             ///< log.retention.check.interval.ms
  Duration compaction_interval = 15s;             ///< log.cleaner.backoff.ms
  std::optional<std::int64_t> leader_throttle;    ///< leader.replication.throttled.rate
  std::optional<std::int64_t> follower_throttle;  ///< follower.replication.throttled.rate
  /// regent.refill.throttled.rate: for all of this broker's replicas that are out of sync.
  std::optional<std::int64_t> refill_throttle;
  std::optional<std::int64_t> log_dir_throttle;  ///< log_dir_throttle_key
  /// regent.rehearsal.kafka is set: the tools apply Kafka's checks in place of the controller's.
  bool rehearses_kafka = false;
  MoveEnding move_ending = MoveEnding::added;  ///< regent.rehearsal.moves.await
};

TopicPolicy topic_policy(const Metadata& metadata, const Topic& topic);
/// min.insync.replicas, not yet capped, as one broker has it.
std::int32_t min_isr_on(const Metadata& metadata, const Topic& topic, BrokerId broker);
/// The result's `cleanup` follows that broker's own settings, as in Kafka; see agreed_cleanup().
TopicSettings topic_settings(const Metadata& metadata, const Topic& topic, BrokerId broker);

/// The broker settings that expire records, offsets or deleted topics. Where brokers differ, the
/// value that keeps the most holds for all, so that one broker's file cannot delete anything.
ConfigMap agreed_cleanup_keys(const Metadata& metadata);
/// A topic's cleanup by its overrides, then `agreed`. `broker` only sets the pace of compaction.
Cleanup agreed_cleanup(const ConfigMap& agreed, const Metadata& metadata, const Topic& topic,
                       BrokerId broker);
/// regent.deleted.topic.retention.ms
Duration deleted_topic_grace(const ConfigMap& agreed);
/// Fails if min.compaction.lag.ms would be above max.compaction.lag.ms, as in Kafka.
Status check_compaction_lags(const Metadata& metadata, const Topic& topic);
/// `file` is passed in because a broker needs its settings before the metadata lists it.
BrokerSettings broker_settings(const Metadata& metadata, BrokerId broker, const ConfigMap& file);

/// Whether cordoned.log.dirs names this log directory of the broker, or is "*".
bool is_log_dir_cordoned(const BrokerRecord& broker, std::string_view path);
/// Whether cordoned.log.dirs covers every log directory of the broker but for those in `failed`.
bool is_cordoned(const BrokerRecord& broker, const std::vector<std::string>& failed = {});

/// Checks an override and gives its canonical value ("TRUE " becomes "true"). An unknown key, a
/// bad value, or a key that cannot be set in this scope is invalid_config.
Result<std::string> check_override(ConfigScope scope, std::string_view key, std::string_view value);

/// In the order of the Kafka protocol, which numbers them from 1.
REGENT_ENUM(ConfigSource, topic, broker, cluster, file, built_in)

constexpr ConfigSource source_of_overrides(ConfigScope scope) {
  if (scope == ConfigScope::topic) return ConfigSource::topic;
  return scope == ConfigScope::broker ? ConfigSource::broker : ConfigSource::cluster;
}

struct ConfigSynonym {
  std::string key;
  std::optional<std::string> value;
  ConfigSource source = ConfigSource::built_in;
  REGENT_FIELDS(key, value, source)
};

struct ConfigEntry {
  std::string key;
  std::optional<std::string> value;
  ConfigSource source = ConfigSource::built_in;
  bool read_only = false;
  std::optional<WallTime> expires;
  std::vector<ConfigSynonym> synonyms;  ///< Every place that sets it, the winner first.
  REGENT_FIELDS(key, value, source, read_only, expires, synonyms)
};

/// Every key of a topic or broker, or the cluster's overrides, sorted. A topic is described as
/// `viewpoint` sees it. A broker's entries include its admin URL, as admin_url_key.
Result<std::vector<ConfigEntry>> describe_configs(const Metadata& metadata, ConfigScope scope,
                                                  std::string_view name,
                                                  std::optional<BrokerId> viewpoint);

inline constexpr std::string_view admin_url_key = "regent.admin.url";
inline constexpr std::string_view cordon_key = "cordoned.log.dirs";
inline constexpr std::string_view log_dir_throttle_key =
    "replica.alter.log.dirs.io.max.bytes.per.second";
inline constexpr std::string_view rehearsed_kafka_key = "regent.rehearsal.kafka";
inline constexpr std::string_view move_ending_key = "regent.rehearsal.moves.await";
inline constexpr std::string_view min_isr_key = "min.insync.replicas";
inline constexpr std::string_view unclean_election_key = "unclean.leader.election.enable";

}  // namespace regent
