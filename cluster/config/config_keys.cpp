#include "cluster/config/config_keys.h"

#include <limits>
#include <map>

#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr std::int64_t int_max = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t long_max = std::numeric_limits<std::int64_t>::max();
constexpr const char* unlimited = "9223372036854775807";
constexpr std::int64_t ms_per_minute = 60'000;
constexpr std::int64_t ms_per_hour = 60 * ms_per_minute;

constexpr ValueRule any_text{ValueKind::text};
constexpr ValueRule true_or_false{ValueKind::boolean};
constexpr ValueRule replica_list{ValueKind::replicas};
constexpr ValueRule int_from(std::int64_t least, std::int64_t most = int_max) {
  return {ValueKind::integer, least, most};
}
constexpr ValueRule long_from(std::int64_t least) { return int_from(least, long_max); }
constexpr ValueRule one_of(std::string_view choices) { return {ValueKind::choice, 0, 0, choices}; }
constexpr ValueRule some_of(std::string_view choices) {
  return {ValueKind::choices, 0, 0, choices};
}

// clang-format off
std::vector<ConfigKey> startup_keys() {
  return {
    {"broker.id", "", int_from(-1), "1",
     "This broker's id, unique in the cluster.", {{"node.id"}}},
    {"broker.rack", "", any_text, {},
     "The rack or zone; replicas of a partition are spread over racks."},
    {"listeners", "", any_text, "PLAINTEXT://127.0.0.1:9092",
     "Where the broker listens, as NAME://host:port,... An empty host means loopback."},
    {"advertised.listeners", "", any_text, {},
     "For each listener, the address that its callers are given; by default its own."},
    {"listener.security.protocol.map", "", any_text, {},
     "Each named listener's protocol: PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL."},
    {"inter.broker.listener.name", "", any_text, {},
     "The listener that brokers use among themselves; by default the first."},
    {"controller.listener.names", "", any_text, {},
     "Listeners to leave closed, since the controller uses the Kafka port."},
    {"controller.quorum.voters", "", any_text, {},
     "id@host:port,... of the brokers that found the metadata quorum. One means standalone."},
    {"controller.quorum.bootstrap.servers", "", any_text, {},
     "One server means standalone; several need controller.quorum.voters."},
    {"metadata.log.dir", "", any_text, {},
     "Where the quorum's folder, regent-quorum, is kept; by default in the first log folder."},
    {"metadata.log.max.record.bytes.between.snapshots", "", long_from(1), "4194304",
     "Bytes of the quorum's log before a snapshot; at least the size of the last snapshot."},
    {"process.roles", "", some_of("broker,controller"), {},
     "Must include broker. Any broker can become the controller."},
    {"log.dirs", "", any_text, {},
     "The folders that hold partitions, separated by commas. It must be given.", {{"log.dir"}}},
    {"zookeeper.connect", "", any_text, {},
     "host:port,.../chroot of the ZooKeeper that stores the metadata."},
    {"zookeeper.session.timeout.ms", "", int_from(100), "18000",
     "How long ZooKeeper keeps a silent broker's session."},
    {"regent.metadata.dir", "", any_text, {},
     "The embedded store's folder; by default regent-metadata in the first log folder."},
    {"regent.admin.listener", "", any_text, {},
     "host:port of the admin API; by default the Kafka port plus 1000, on loopback unless it has "
     "HTTPS and users."},
    {"regent.admin.listener.name", "", any_text, {},
     "The listener whose users and keys the admin API takes; by default the best protected."},
    {"regent.admin.url", "", any_text, {},
     "The admin API's address as tools are given it; by default the admin listener's."},
    {"regent.admin.hosts", "", any_text, {},
     "Further host names under which the admin API may be reached."},
    {"regent.allow.unauthenticated", "", true_or_false, "false",
     "Listen beyond loopback although anyone who connects may do anything."},
    {"authorizer.class.name", "", any_text, {},
     "org.apache.kafka.metadata.authorizer.StandardAuthorizer turns ACLs on, for the whole cluster."},
    {"allow.everyone.if.no.acl.found", "", true_or_false, "false",
     "With an authorizer: a resource that has no ACL at all is open to every user."},
    {"zookeeper.set.acl", "", true_or_false, {},
     "If true, regent.zookeeper.digest must be set; that alone turns ACLs on."},
    {"socket.request.max.bytes", "", int_from(1), "104857600",
     "The largest request that a client may send."},
    {"queued.max.request.bytes", "", long_from(-1), "536870912",
     "Memory for clients' requests and answers in flight; -1 means the default."},
    {"max.connections", "", int_from(0), "10000",
     "Clients that may be connected at once; fewer if open files are limited."},
    {"max.connections.per.ip", "", int_from(1), "10000",
     "Clients that may be connected from one address."},
    {"connections.max.idle.ms", "", long_from(-1), "600000",
     "Close a client's connection after this long without a request or answer; -1 never does."},
    {"regent.request.receive.timeout.ms", "", int_from(1), "30000",
     "Close a client's connection when one request takes this long to arrive."},
    {"regent.capabilities", "", some_of("history,logs,remote_shutdown,drain,timed_configs,"
                                        "choose_unclean_winner,reset_empty,jobs,undelete"), {},
     "Offer only these capabilities; by default all."},
    {"regent.local.dir", "", any_text, {},
     "The folder of the local cluster that the broker belongs to."},
    {"regent.rehearsal.dir", "", any_text, {},
     "Marks the broker as part of the rehearsal in this folder."},
    {"regent.rehearsal.kafka", "", any_text, {},
     "Describes the Apache Kafka that a rehearsal copies, so that the tools treat it as that."},
    {"regent.rehearsal.moves.await", "", one_of("added,all_when_shrinking,all"), "added",
     "Which of a move's target replicas must be in sync before it ends, as on that Kafka."},
  };
}

std::vector<ConfigKey> dynamic_broker_keys() {
  return {
    {"default.replication.factor", "", int_from(1, 32'767), {},
     "Copies of each partition of a new topic; by default 3, or fewer in a smaller cluster."},
    {"num.partitions", "", int_from(1), "1", "Partitions of a new topic."},
    {"auto.create.topics.enable", "", true_or_false, "true",
     "Create a topic when a client first asks for it."},
    {"delete.topic.enable", "", true_or_false, "true", "Allow topics to be deleted."},
    {"regent.deleted.topic.retention.ms", "", long_from(0), "86400000",
     "How long a deleted topic stays on disk, and can be brought back."},
    {"cordoned.log.dirs", "", some_of("*"), {},
     "With *, the broker keeps its replicas but is given no new ones."},
    {"auto.leader.rebalance.enable", "", true_or_false, "true",
     "Give leadership back to preferred leaders periodically."},
    {"leader.imbalance.check.interval.seconds", "", long_from(1), "300",
     "How often leadership is given back."},
    {"controlled.shutdown.enable", "", true_or_false, "true",
     "Hand over leaderships before exiting on SIGTERM."},
    {"regent.shutdown.handover.timeout.ms", "", int_from(0), "5000",
     "How long a stopping broker waits for the handover."},
    {"replica.lag.time.max.ms", "", long_from(1), "30000",
     "A follower that stays behind for this long leaves the ISR."},
    {"replica.fetch.max.bytes", "", int_from(0), "1048576",
     "Bytes of one partition in one fetch by a follower."},
    {"broker.heartbeat.interval.ms", "", int_from(10), "200",
     "Time between heartbeats; at most a third of the session timeout is used."},
    {"broker.session.timeout.ms", "", int_from(100), "1500",
     "A broker that is silent for this long is taken for down."},
    {"regent.freeze.timeout.ms", "", int_from(300), "500",
     "The same, if its whole process is silent. Unless set, a raised session timeout holds."},
    {"regent.unclean.election.wait.ms", "", int_from(0), "2000",
     "How long an automatic unclean election waits for replicas to return."},
    {"regent.disk.stall.timeout.ms", "", int_from(100), "30000",
     "A disk that does not answer for this long counts as failed."},
    {"log.retention.check.interval.ms", "", long_from(1), "300000",
     "How often retention is applied."},
    {"log.cleaner.backoff.ms", "", long_from(0), "15000",
     "How often logs are looked at for compaction."},
    {"log.cleaner.dedupe.buffer.size", "", long_from(1), "134217728",
     "Memory for keys while a log is compacted; with more keys it takes several passes."},
    {"leader.replication.throttled.rate", "", long_from(1), unlimited,
     "Bytes a second that this broker sends for throttled replicas."},
    {"follower.replication.throttled.rate", "", long_from(1), unlimited,
     "Bytes a second that this broker fetches for throttled replicas."},
    {"regent.refill.throttled.rate", "", long_from(1), unlimited,
     "Bytes a second that this broker fetches for all its out-of-sync replicas."},
    {"replica.alter.log.dirs.io.max.bytes.per.second", "", long_from(0), unlimited,
     "Bytes a second that this broker copies between its log directories."},
    {"offsets.topic.num.partitions", "", int_from(1, 10'000), "50",
     "Partitions of __consumer_offsets when it is created."},
    {"offsets.topic.replication.factor", "", int_from(1, 32'767), {},
     "Its replication factor when it is created; by default 3, or fewer in a smaller cluster."},
    {"offsets.topic.segment.bytes", "", int_from(14), "104857600",
     "Its segment.bytes when it is created."},
    {"offsets.retention.minutes", "", int_from(1), "10080",
     "How long an empty group keeps its committed offsets."},
    {"offset.metadata.max.bytes", "", int_from(0), "4096",
     "The longest note that may be committed with an offset."},
    {"group.initial.rebalance.delay.ms", "", int_from(0), "3000",
     "How long an empty group waits for more members before it assigns."},
    {"group.min.session.timeout.ms", "", int_from(0), "6000",
     "The shortest session that a group member may ask for."},
    {"group.max.session.timeout.ms", "", int_from(0), "1800000",
     "The longest session that a group member may ask for."},
    {"group.max.size", "", int_from(1), "5000", "The most members that one group may have."},
    {"regent.groups.memory.bytes", "", long_from(1), "536870912",
     "Memory for the members and offsets of the groups that this broker coordinates."},
  };
}

std::vector<ConfigKey> topic_keys() {
  return {
    {"min.insync.replicas", "min.insync.replicas", int_from(1), "1",
     "In-sync replicas that an acks=all write needs, capped at the replication factor. A topic "
     "that is created with three or more replicas has the default 2."},
    {"unclean.leader.election.enable", "unclean.leader.election.enable", true_or_false, "false",
     "Let a replica that may lack acknowledged records lead when no other can."},
    {"log.segment.bytes", "segment.bytes", int_from(14), "1073741824",
     "Start a new segment file at this size."},
    {"log.roll.ms", "segment.ms", long_from(1), "604800000",
     "Start a new segment file at this age.", {{"log.roll.hours", ms_per_hour}}},
    {"log.index.interval.bytes", "index.interval.bytes", int_from(0), "4096",
     "Bytes of records between index entries."},
    {"message.max.bytes", "max.message.bytes", int_from(0), "1048588",
     "The largest record batch that is accepted."},
    {"log.message.timestamp.type", "message.timestamp.type", one_of("CreateTime,LogAppendTime"),
     "CreateTime", "Keep the producer's timestamps, or stamp the leader's."},
    {"log.message.timestamp.after.max.ms", "message.timestamp.after.max.ms", long_from(0),
     "3600000", "Refuse a record whose timestamp is further ahead than this."},
    {"log.message.timestamp.before.max.ms", "message.timestamp.before.max.ms", long_from(0),
     unlimited, "Refuse a record whose timestamp is further back than this."},
    {"log.message.timestamp.difference.max.ms", "message.timestamp.difference.max.ms",
     long_from(0), unlimited, "Both limits at once, as before Kafka 3.6; the lower one holds."},
    {"log.flush.interval.messages", "flush.messages", long_from(1), unlimited,
     "Sync a log to disk after this many records."},
    {"log.flush.interval.ms", "flush.ms", long_from(0), unlimited,
     "Sync a log to disk this long after a write."},
    {"log.cleanup.policy", "cleanup.policy", some_of("compact,delete"), "delete",
     "delete drops old segments, and compact keeps only the latest record of each key."},
    {"log.retention.ms", "retention.ms", long_from(-1), "604800000",
     "Delete a segment when its newest record is this old; -1 never does.",
     {{"log.retention.minutes", ms_per_minute}, {"log.retention.hours", ms_per_hour}}},
    {"log.retention.bytes", "retention.bytes", long_from(-1), "-1",
     "Delete the oldest segments while the rest of a partition holds this much; -1 never does."},
    {"log.cleaner.min.cleanable.ratio", "min.cleanable.dirty.ratio", {ValueKind::ratio}, "0.5",
     "Compact a log when this share of it has not been compacted yet."},
    {"log.cleaner.min.compaction.lag.ms", "min.compaction.lag.ms", long_from(0), "0",
     "Compact no record that is younger than this."},
    {"log.cleaner.max.compaction.lag.ms", "max.compaction.lag.ms", long_from(1), unlimited,
     "Compact a log when a record has waited this long, whatever the ratio."},
    {"log.cleaner.delete.retention.ms", "delete.retention.ms", long_from(0), "86400000",
     "How long a tombstone stays after it is first compacted."},
    {"", "leader.replication.throttled.replicas", replica_list, "",
     "partition:broker,... or *: the leaders whose sending is throttled."},
    {"", "follower.replication.throttled.replicas", replica_list, "",
     "partition:broker,... or *: the followers whose fetching is throttled."},
  };
}

/// Kafka's keys that scripts set at run time, and that are accepted so that those scripts work.
std::vector<ConfigKey> inert_keys() {
  return {
    {"compression.type", "compression.type", one_of("uncompressed,zstd,lz4,snappy,gzip,producer"),
     "producer"},
    {"compression.gzip.level", "compression.gzip.level", int_from(-1, 9), "-1"},
    {"compression.lz4.level", "compression.lz4.level", int_from(1, 17), "9"},
    {"compression.zstd.level", "compression.zstd.level", int_from(-131'072, 22), "3"},
    {"log.segment.delete.delay.ms", "file.delete.delay.ms", long_from(0), "60000"},
    {"log.index.size.max.bytes", "segment.index.bytes", int_from(4), "10485760"},
    {"log.roll.jitter.ms", "segment.jitter.ms", long_from(0), "0", "",
     {{"log.roll.jitter.hours", ms_per_hour}}},
    {"log.preallocate", "preallocate", true_or_false, "false"},
    {"log.message.downconversion.enable", "message.downconversion.enable", true_or_false, "true"},
    {"log.message.format.version", "message.format.version", any_text, {}},
    {"log.local.retention.ms", "local.retention.ms", long_from(-2), "-2"},
    {"log.local.retention.bytes", "local.retention.bytes", long_from(-2), "-2"},
    {"", "remote.storage.enable", true_or_false, "false"},
    {"", "remote.log.copy.disable", true_or_false, "false"},
    {"", "remote.log.delete.on.disable", true_or_false, "false"},
    {"replica.fetch.min.bytes", "", int_from(0), "1"},
    {"num.replica.fetchers", "", int_from(1), "1"},
    {"num.io.threads", "", int_from(1), "8"},
    {"num.network.threads", "", int_from(1), "3"},
    {"num.recovery.threads.per.data.dir", "", int_from(1), "1"},
    {"background.threads", "", int_from(1), "10"},
    {"log.cleaner.threads", "", int_from(0), "1"},
  };
}
// clang-format on

std::vector<ConfigKey> every_key() {
  std::vector<ConfigKey> keys = startup_keys();
  const auto add_dynamic = [&](std::vector<ConfigKey> more, bool effective) {
    for (ConfigKey& key : more) {
      key.dynamic = true;
      key.effective = effective;
      keys.push_back(std::move(key));
    }
  };
  add_dynamic(dynamic_broker_keys(), true);
  add_dynamic(topic_keys(), true);
  add_dynamic(inert_keys(), false);
  return keys;
}

using KeyIndex = std::map<std::string_view, const ConfigKey*>;

const KeyIndex& key_index(bool for_topic) {
  static const auto indexes = [] {
    std::pair<KeyIndex, KeyIndex> made;
    for (const ConfigKey& key : config_keys()) {
      if (!key.topic_name.empty()) made.first[key.topic_name] = &key;
      if (!key.name.empty()) made.second[key.name] = &key;
      for (const KeyAlias& alias : key.aliases) made.second[alias.name] = &key;
    }
    return made;
  }();
  return for_topic ? indexes.first : indexes.second;
}

const ConfigKey* find_indexed_key(std::string_view name, bool for_topic) {
  const KeyIndex& index = key_index(for_topic);
  const auto found = index.find(name);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace

const std::vector<ConfigKey>& config_keys() {
  static const std::vector<ConfigKey> keys = every_key();
  return keys;
}

const ConfigKey* find_broker_key(std::string_view name) { return find_indexed_key(name, false); }
const ConfigKey* find_topic_key(std::string_view name) { return find_indexed_key(name, true); }

bool has_effect(std::string_view key) {
  const ConfigKey* found = find_topic_key(key);
  if (found == nullptr) found = find_broker_key(key);
  return found != nullptr && found->effective;
}

std::optional<std::string> likely_key(std::string_view name, bool for_topic) {
  if (const ConfigKey* other = find_indexed_key(name, !for_topic)) {
    const std::string& counterpart = for_topic ? other->topic_name : other->name;
    return counterpart.empty() ? std::nullopt : std::optional(counterpart);
  }
  std::vector<std::string> names;
  for (const auto& entry : key_index(for_topic)) names.emplace_back(entry.first);
  return nearest(name, names);
}

}  // namespace regent
