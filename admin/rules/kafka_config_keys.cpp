#include "admin/rules/kafka_config_keys.h"

#include <algorithm>
#include <limits>

#include "admin/rules/kafka_releases.h"
#include "cluster/base/text.h"
#include "cluster/config/config_layers.h"

namespace regent {
namespace {

constexpr KafkaRelease no_end{std::numeric_limits<std::int32_t>::max(), 0};

struct KafkaKey {
  std::string_view topic_name;   ///< Empty if only brokers have it.
  std::string_view broker_name;  ///< Empty if only topics have it.
  ValueRule rule;                ///< With the kind `text`, only Kafka can judge the value.
  KafkaRelease since = oldest_kafka;
  KafkaRelease until = no_end;  ///< The first release without it.
};

constexpr ValueRule as_int(std::int64_t least = INT32_MIN, std::int64_t most = INT32_MAX) {
  return {ValueKind::integer, least, most};
}
constexpr ValueRule as_long(std::int64_t least = INT64_MIN) { return as_int(least, INT64_MAX); }
constexpr ValueRule as_flag{ValueKind::boolean};
constexpr ValueRule unjudged{ValueKind::text};
constexpr std::int64_t one_mebibyte = 1 << 20;

// From LogConfig, KafkaConfig and DynamicBrokerConfig of each release. ZooKeeper-mode releases are
// told apart only roughly, so a key added between two of them is listed from the earlier one.
// clang-format off
constexpr KafkaKey kafka_key_table[] = {
  {"cleanup.policy", "log.cleanup.policy", {ValueKind::choices, 0, 0, "compact,delete"}},
  {"compression.gzip.level", "compression.gzip.level", as_int(-1, 9), {3, 8}},
  {"compression.lz4.level", "compression.lz4.level", as_int(1, 17), {3, 8}},
  {"compression.type", "compression.type",
   {ValueKind::choice, 0, 0, "uncompressed,zstd,lz4,snappy,gzip,producer"}},
  {"compression.zstd.level", "compression.zstd.level", as_int(-131'072, 22), {3, 8}},
  {"delete.retention.ms", "log.cleaner.delete.retention.ms", as_long(0)},
  {"errors.deadletterqueue.group.enable", "", as_flag, {4, 4}},
  {"file.delete.delay.ms", "log.segment.delete.delay.ms", as_long(0)},
  {"flush.messages", "", as_long(0), oldest_kafka, {3, 3}},
  {"flush.messages", "", as_long(1), {3, 3}},
  {"flush.ms", "log.flush.interval.ms", as_long(0)},
  {"follower.replication.throttled.replicas", "", {ValueKind::replicas}},
  {"index.interval.bytes", "log.index.interval.bytes", as_int(0)},
  {"leader.replication.throttled.replicas", "", {ValueKind::replicas}},
  {"local.retention.bytes", "log.local.retention.bytes", as_long(-2), {2, 8}},
  {"local.retention.ms", "log.local.retention.ms", as_long(-2), {2, 8}},
  {"max.compaction.lag.ms", "log.cleaner.max.compaction.lag.ms", as_long(1)},
  {"max.decompressed.message.bytes", "max.decompressed.message.bytes", as_int(1, 2'147'483'639),
   {4, 4}},
  {"max.message.bytes", "message.max.bytes", as_int(0)},
  {"message.downconversion.enable", "log.message.downconversion.enable", as_flag, oldest_kafka,
   {4, 0}},
  {"message.format.version", "", unjudged, oldest_kafka, {4, 0}},
  {"message.timestamp.after.max.ms", "log.message.timestamp.after.max.ms", as_long(0), {2, 8}},
  {"message.timestamp.before.max.ms", "log.message.timestamp.before.max.ms", as_long(0), {2, 8}},
  {"message.timestamp.difference.max.ms", "log.message.timestamp.difference.max.ms", as_long(0),
   oldest_kafka, {4, 0}},
  {"message.timestamp.type", "log.message.timestamp.type",
   {ValueKind::choice, 0, 0, "CreateTime,LogAppendTime"}},
  {"min.cleanable.dirty.ratio", "log.cleaner.min.cleanable.ratio", {ValueKind::ratio}},
  {"min.compaction.lag.ms", "log.cleaner.min.compaction.lag.ms", as_long(0)},
  {"min.insync.replicas", "min.insync.replicas", as_int(1)},
  {"preallocate", "log.preallocate", as_flag},
  {"remote.copy.lag.bytes", "log.remote.copy.lag.bytes", as_long(-1), {4, 4}},
  {"remote.copy.lag.ms", "log.remote.copy.lag.ms", as_long(-1), {4, 4}},
  {"remote.log.copy.disable", "", as_flag, {3, 8}},
  {"remote.log.delete.on.disable", "", as_flag, {3, 8}},
  {"remote.storage.enable", "", as_flag, {2, 8}},
  {"retention.bytes", "log.retention.bytes", as_long()},
  {"retention.ms", "", as_long(-1)},
  {"segment.bytes", "", as_int(14), oldest_kafka, {4, 1}},
  {"segment.bytes", "", as_int(one_mebibyte), {4, 1}},
  {"segment.index.bytes", "", as_int(0), oldest_kafka, {3, 3}},
  {"segment.index.bytes", "", as_int(4), {3, 3}},
  {"segment.jitter.ms", "log.roll.jitter.ms", as_long(0)},
  {"segment.ms", "log.roll.ms", as_long(1)},
  {"unclean.leader.election.enable", "unclean.leader.election.enable", as_flag},

  {"", "advertised.listeners", unjudged, oldest_kafka, {4, 0}},
  {"", "background.threads", as_int(1)},
  {"", "config.providers", unjudged, {4, 2}},
  {"", "cordoned.log.dirs", unjudged, {4, 3}},
  {"", "errors.deadletterqueue.auto.create.topics.enable", as_flag, {4, 4}},
  {"", "errors.deadletterqueue.topic.name.prefix", unjudged, {4, 4}},
  {"", "follower.fetch.last.tiered.offset.enable", as_flag, {4, 3}},
  {"", "follower.replication.throttled.rate", as_long(0)},
  {"", "group.consumer.assignment.interval.ms", as_int(0), {4, 3}},
  {"", "group.coordinator.cached.buffer.max.bytes", as_int(524'288), {4, 3}},
  {"", "group.share.assignment.interval.ms", as_int(0), {4, 3}},
  {"", "group.streams.assignment.interval.ms", as_int(0), {4, 3}},
  {"", "leader.replication.throttled.rate", as_long(0)},
  {"", "listener.security.protocol.map", unjudged},
  {"", "listeners", unjudged},
  {"", "log.cleaner.backoff.ms", as_long(0)},
  {"", "log.cleaner.dedupe.buffer.size", as_long()},
  {"", "log.cleaner.io.buffer.load.factor", unjudged},
  {"", "log.cleaner.io.buffer.size", as_int(0)},
  {"", "log.cleaner.io.max.bytes.per.second", unjudged},
  {"", "log.cleaner.threads", as_int(1)},
  {"", "log.flush.interval.messages", as_long(1)},
  {"", "log.index.size.max.bytes", as_int(4)},
  {"", "log.retention.ms", as_long()},
  {"", "log.segment.bytes", as_int(14), oldest_kafka, {4, 0}},
  {"", "log.segment.bytes", as_int(one_mebibyte), {4, 0}},
  {"", "max.connection.creation.rate", as_int(0)},
  {"", "max.connections", as_int(0)},
  {"", "max.connections.per.ip", as_int(0)},
  {"", "max.connections.per.ip.overrides", unjudged},
  {"", "metric.reporters", unjudged},
  {"", "num.io.threads", as_int(1)},
  {"", "num.network.threads", as_int(1)},
  {"", "num.recovery.threads.per.data.dir", as_int(1)},
  {"", "num.replica.fetchers", as_int(1)},
  {"", "principal.builder.class", unjudged},
  {"", "producer.id.expiration.ms", as_int(1), {2, 8}},
  {"", "remote.fetch.max.wait.ms", as_int(1), {3, 8}},
  {"", "remote.list.offsets.request.timeout.ms", as_long(1), {4, 0}},
  {"", "remote.log.index.file.cache.total.size.bytes", as_long(1), {3, 7}},
  {"", "remote.log.manager.copier.thread.pool.size", unjudged, {4, 0}},
  {"", "remote.log.manager.copy.max.bytes.per.second", as_long(1), {3, 8}},
  {"", "remote.log.manager.expiration.thread.pool.size", unjudged, {4, 0}},
  {"", "remote.log.manager.fetch.max.bytes.per.second", as_long(1), {3, 8}},
  {"", "remote.log.manager.follower.thread.pool.size", unjudged, {4, 2}},
  {"", "remote.log.reader.threads", unjudged, {4, 0}},
  {"", "replica.alter.log.dirs.io.max.bytes.per.second", as_long(0)},
  {"", "share.coordinator.cached.buffer.max.bytes", as_int(524'288), {4, 3}},
  {"", "transaction.partition.verification.enable", as_flag, {2, 8}},
};
// clang-format on

/// DynamicThreadPool and LogCleaner let these at most double or halve in one step.
constexpr std::string_view thread_count_keys[] = {
    "background.threads",  "log.cleaner.threads",  "num.io.threads",
    "num.network.threads", "num.replica.fetchers", "num.recovery.threads.per.data.dir"};
/// DynamicBrokerConfig.PER_BROKER_CONFIGS.
constexpr std::string_view per_broker_keys[] = {cordon_key, "advertised.listeners", "listeners",
                                                "listener.security.protocol.map",
                                                "principal.builder.class"};

/// Empty if the key is not of that scope, or not in that release.
std::string_view name_in(const KafkaKey& key, const Snapshot& snapshot, ConfigScope scope) {
  const KafkaRelease release = release_of(snapshot);
  if (release < key.since || release >= key.until) return {};
  return scope == ConfigScope::topic ? key.topic_name : key.broker_name;
}

/// The broker that is changed, or for the cluster the one that the tools ask.
const BrokerRecord* judging_broker(const Snapshot& snapshot, const AlterConfigs& request) {
  const auto id = parse_integer(request.name);
  const bool named = request.scope == ConfigScope::broker && id;
  return snapshot.metadata.broker(named ? static_cast<BrokerId>(*id)
                                        : snapshot.answered_by.value_or(BrokerId{-1}));
}

Status check_thread_count(const Snapshot& snapshot, const AlterConfigs& request,
                          const std::string& key, std::int64_t wanted) {
  const BrokerRecord* broker = judging_broker(snapshot, request);
  std::int64_t now = 0;
  ConfigLayers::of(snapshot.metadata, nullptr, broker)
      .each_value(*find_broker_key(key), [&](ConfigSource source, auto&, const std::string& value) {
        now = parse_integer(value).value_or(wanted);
        const bool raised_default = key == "num.recovery.threads.per.data.dir" &&
                                    release_of(snapshot) >= KafkaRelease{4, 0};
        if (source == ConfigSource::built_in && raised_default) now = 2;
        // A broker's own override hides a cluster-wide change, so its thread count stays the same.
        if (source == ConfigSource::broker && request.scope == ConfigScope::cluster) now = wanted;
        return false;
      });
  if (wanted < now / 2 || wanted > now * 2) {
    return fail(ErrorCode::invalid_config,
                "Kafka lets {} at most double or halve in one step, and it is {} now.", key, now);
  }
  if (key != "log.cleaner.threads") return {};
  // KafkaConfig.validateValues.
  const std::string buffer_key = "log.cleaner.dedupe.buffer.size";
  std::int64_t buffer = 128 * one_mebibyte;
  ConfigLayers::of(snapshot.metadata, nullptr, broker)
      .each_value({.name = buffer_key}, [&](ConfigSource, auto&, const std::string& value) {
        buffer = parse_integer(value).value_or(buffer);
        return false;
      });
  if (request.set.contains(buffer_key) || buffer / wanted > one_mebibyte) return {};
  return fail(ErrorCode::invalid_config, "Kafka needs over 1 MiB of {} for each of {}.", buffer_key,
              key);
}

Status check_cordon(const Snapshot& snapshot, const AlterConfigs& request, std::string_view value) {
  if (snapshot.kafka.release && !snapshot.kafka.cordons) {
    return fail(ErrorCode::invalid_config,
                "{} needs Kafka 4.3, with metadata.version 4.3 or later.", cordon_key);
  }
  const BrokerRecord* broker = judging_broker(snapshot, request);
  if (trim(value) == "*" || broker == nullptr || broker->log_dirs.empty()) return {};
  for (const std::string_view path : split(value, ',')) {
    if (std::ranges::count(broker->log_dirs, trim(path)) > 0) continue;
    return fail(ErrorCode::invalid_config,
                "{} must be * or some of broker {}'s log.dirs ({}), not '{}'", cordon_key,
                broker->id, printable(join(broker->log_dirs, ",")), printable(path));
  }
  return {};
}

/// LogConfig.validateValues and validateRemoteStorageOnlyIfSystemEnabled.
Status check_topic_as_a_whole(const Snapshot& snapshot, const AlterConfigs& request) {
  ConfigMap values = request.set;
  if (const Topic* topic = snapshot.metadata.topic(request.name)) {
    values.insert(topic->overrides.values.begin(), topic->overrides.values.end());
  }
  for (const std::string& key : request.remove) values.erase(key);
  const auto least_lag = parse_integer(values["min.compaction.lag.ms"]);
  const auto most_lag = parse_integer(values["max.compaction.lag.ms"]);
  if (least_lag && most_lag && *least_lag > *most_lag) {
    return fail(ErrorCode::invalid_config,
                "min.compaction.lag.ms ({}) must not be above max.compaction.lag.ms ({}).",
                *least_lag, *most_lag);
  }
  const BrokerRecord* broker = judging_broker(snapshot, request);
  if (lower_case(values["remote.storage.enable"]) == "true" && broker != nullptr &&
      !broker->file_configs.empty() && release_of(snapshot) >= KafkaRelease{3, 6} &&
      !broker->file_configs.contains("remote.log.storage.system.enable")) {
    return fail(ErrorCode::invalid_config,
                "remote.storage.enable needs brokers with remote.log.storage.system.enable=true.");
  }
  return {};
}

Status check_value(const ValueRule& rule, const std::string& key, const std::string& value) {
  REGENT_ASSIGN(canonical, canonical_value({.rule = rule}, key, value));
  std::string written = value;
  std::erase(written, ' ');
  const bool is_choice = rule.kind == ValueKind::choice || rule.kind == ValueKind::choices;
  if (is_choice && written != canonical && lower_case(written) == lower_case(canonical)) {
    return fail(ErrorCode::invalid_config, "Kafka takes {} only as '{}', not '{}'", key, canonical,
                printable(value));
  }
  if (key != "compression.gzip.level" || canonical != "0") return {};
  return fail(ErrorCode::invalid_config, "{} must be -1, or from 1 to 9, not 0", key);
}

}  // namespace

std::vector<std::string> kafka_keys(const Snapshot& snapshot, ConfigScope scope) {
  std::vector<std::string> names;
  for (const KafkaKey& key : kafka_key_table) {
    const std::string_view name = name_in(key, snapshot, scope);
    if (!name.empty()) names.emplace_back(name);
  }
  return names;
}

Status check_kafka_values(const Snapshot& snapshot, const AlterConfigs& request,
                          std::vector<std::string>& warnings) {
  for (const auto& entry : request.set) {
    const auto& [name, value] = entry;
    if (request.scope != ConfigScope::topic &&
        (name.starts_with("ssl.") || name.starts_with("sasl."))) {
      return fail(ErrorCode::invalid_config,
                  "Kafka changes {0} only for one listener, as listener.name.NAME.{0}.",
                  printable(name));
    }
    if (request.scope == ConfigScope::cluster && std::ranges::count(per_broker_keys, name) > 0) {
      return fail(ErrorCode::invalid_config, "{} can only be set for one broker", name);
    }
    const auto* key = std::ranges::find_if(kafka_key_table, [&](const KafkaKey& each) {
      return !entry.first.empty() && name_in(each, snapshot, request.scope) == entry.first;
    });
    if (name == cordon_key && request.scope == ConfigScope::broker) {
      REGENT_TRY(check_cordon(snapshot, request, value));
    } else if (key == std::end(kafka_key_table) || key->rule.kind == ValueKind::text) {
      warnings.push_back(fmt::format("Kafka checks {} only when it is applied.", printable(name)));
    } else {
      REGENT_TRY(check_value(key->rule, name, value));
      if (std::ranges::count(thread_count_keys, name) == 0) continue;
      REGENT_TRY(
          check_thread_count(snapshot, request, name, parse_integer(trim(value)).value_or(1)));
    }
  }
  return request.scope == ConfigScope::topic ? check_topic_as_a_whole(snapshot, request) : Status();
}

}  // namespace regent
