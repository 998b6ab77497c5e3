#include "cli/local/rehearsal.h"

#include <csignal>

#include "admin/rules/kafka_releases.h"
#include "admin/rules/rules.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "cli/framework/format.h"
#include "cli/local/store_editor.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/controller/moves.h"
#include "cluster/model/topic_name.h"
#include "cluster/sys/saved_text.h"

namespace regent {
namespace {

/// Keys that say where a broker is. The others only tune it, or are unknown and only stored.
bool is_startup_key(const std::string& name) {
  const ConfigKey* key = find_broker_key(name);
  return key != nullptr && !key->dynamic;
}

/// Timed values get the time that they had left when the snapshot was taken.
Overrides rehearsed_overrides(Overrides overrides, Duration age) {
  std::erase_if(overrides.values, [](const auto& entry) { return is_startup_key(entry.first); });
  for (auto& entry : overrides.expiries) entry.second.at += age;
  return overrides;
}

void adopt_move(Metadata& metadata, const PartitionKey& key, PartitionState& state, WallTime now) {
  const JobId id = state.last_job = state.reassignment->job = metadata.cluster.last_job = JobId{1};
  Job& job = metadata.jobs[id];
  job.record = {.id = id, .max_concurrent = default_max_concurrent, .started = now};
  job.moves.push_back({key, state.reassignment->original, state.reassignment->target});
}

/// Puts a Kafka partition into the terms of Regent's controller.
void translate_from_kafka(const Rules& rules, const TopicPartition& name, const Metadata& original,
                          PartitionState& state) {
  if (state.leader) return;
  // Kafka may leave the last replica of a leaderless partition in its ISR. Here it is eligible.
  state.elr = united(state.elr, std::exchange(state.isr, {}));
  // A copy on a failed disk must not be elected before the broker has restarted.
  for (const BrokerId id : among(state.elr, original.live_brokers())) {
    if (rules.can_serve(name, id)) continue;
    std::erase(state.elr, id);
    state.last_known_elr = united(state.last_known_elr, {id});
  }
}

std::string describe_rehearsed(const Snapshot& snapshot, const BrokerRecord& broker) {
  RehearsedKafka original{snapshot.kafka, snapshot.kraft, snapshot.controller, broker.log_dirs};
  original.traits.release = release_of(snapshot);
  if (!snapshot.kafka.release) original.traits.cordons = snapshot.kraft.has_value();
  // Whether a voter that is a broker is absent follows from that broker's running.
  if (original.kraft) {
    std::erase_if(original.kraft->absent,
                  [&](BrokerId id) { return snapshot.metadata.brokers.contains(id); });
  }
  return dump_json(as_json(original));
}

/// `fresh` is what the new cluster's own controller wrote; the result keeps its identities.
Metadata rehearsed_metadata(const Snapshot& snapshot, const Metadata& fresh, WallTime now) {
  const Duration age = now - snapshot.taken_at.value_or(now);
  Metadata copy = snapshot.metadata;
  copy.cluster.id = fresh.cluster.id;
  copy.cluster.last_incarnation = fresh.cluster.last_incarnation;
  copy.cluster.feature_level = fresh.cluster.feature_level;
  copy.cluster.revision = fresh.cluster.revision;
  copy.deleted.clear();
  copy.cluster.overrides = rehearsed_overrides(copy.cluster.overrides, age);
  for (auto& [id, broker] : copy.brokers) {
    const BrokerRecord original = std::exchange(broker, fresh.brokers.at(id));
    broker.overrides = rehearsed_overrides(original.overrides, age);
    // The copy's directories have other names.
    if (is_cordoned(snapshot, id)) broker.overrides.values[std::string(cordon_key)] = "*";
    broker.drained = original.drained;
    broker.told_up_to = fresh.cluster.revision;
    if (original.is_up()) continue;
    broker.liveness = Liveness::down;
    broker.stop_reason =
        original.stop_reason == Reason::none ? Reason::crash : original.stop_reason;
  }
  const auto rules = rules_of(snapshot);
  for (auto& [name, topic] : copy.topics) {
    topic.overrides = rehearsed_overrides(topic.overrides, age);
    for (PartitionIndex index = 0; PartitionState & state : topic.partitions) {
      // These speak of records, and the logs are empty.
      state.watermark.reset();
      state.lossy_epoch.reset();
      state.reset_epoch.reset();
      state.lost_copies.clear();
      // A file written by hand may not say whom a partition waits for: then, those that are down.
      if (state.isr.empty() && state.elr.empty() && state.leader_reason == Reason::none &&
          !rules->needs_unclean_election({name, index})) {
        state.elr = without(without(state.replicas, copy.live_brokers()), state.last_known_elr);
      }
      if (snapshot.is_kafka()) {
        translate_from_kafka(*rules, {name, index}, snapshot.metadata, state);
        // Kafka's moves belong to no job, so nothing here would finish them.
        if (state.reassignment) adopt_move(copy, {topic.id, index}, state, now);
      }
      ++index;
      if (state.leader_since == WallTime{}) state.leader_since = now;
      if (state.isr_since == WallTime{}) state.isr_since = now;
    }
  }
  return copy;
}

}  // namespace

Result<Rehearsal> Rehearsal::read(const std::string& path) {
  const std::string file_name = saved_file_name(path);
  REGENT_ASSIGN(text, read_saved_text(path));
  REGENT_ASSIGN(snapshot, snapshot_from_saved(text, file_name));
  if (snapshot.metadata.brokers.empty()) {
    return fail(ErrorCode::invalid_input, "{} names no broker", file_name);
  }
  // A topic's name becomes a folder's.
  for (const auto& entry : snapshot.metadata.topics) {
    const Status legal = check_topic_name(entry.first);
    if (!legal) return fail(ErrorCode::invalid_input, "{}: {}", file_name, legal.error().message);
  }
  Rehearsal rehearsal;
  rehearsal.snapshot_ = std::move(snapshot);
  rehearsal.checksum_ = crc32c(text);
  return rehearsal;
}

std::map<BrokerId, ConfigMap> Rehearsal::broker_files() const {
  std::vector<std::string> capabilities;
  capabilities.reserve(snapshot_.capabilities.size());
  for (const Capability each : snapshot_.capabilities) capabilities.emplace_back(name_of(each));
  std::map<BrokerId, ConfigMap> files;
  const Brokers& brokers = snapshot_.metadata.brokers;
  const auto told = std::ranges::find_if(brokers, [&](const auto& entry) {
    return !entry.second.file_configs.empty() && !contains(snapshot_.unreachable, entry.first);
  });
  for (const auto& [id, broker] : brokers) {
    ConfigMap& file = files[id];
    // Kafka tells nothing of a broker that is down or silent, which is likely to be like the
    // others.
    const bool is_unknown = snapshot_.is_kafka() && told != brokers.end() &&
                            (!broker.is_up() || contains(snapshot_.unreachable, id));
    for (const auto& [name, value] : (is_unknown ? told->second : broker).file_configs) {
      const ConfigKey* key = find_broker_key(name);
      if (key != nullptr && key->dynamic && name != cordon_key) file[name] = value;
    }
    if (snapshot_.is_kafka()) {
      file[std::string(rehearsed_kafka_key)] = describe_rehearsed(snapshot_, broker);
      file[std::string(move_ending_key)] = name_of(kafka_move_ending(snapshot_));
    }
    if (broker.rack) file["broker.rack"] = *broker.rack;
    file["regent.capabilities"] = join(capabilities, ",");
  }
  return files;
}

BrokerList Rehearsal::down_brokers() const {
  BrokerList down;
  for (const auto& [id, broker] : snapshot_.metadata.brokers) {
    if (!broker.is_up()) down.push_back(id);
  }
  return down;
}

BrokerList Rehearsal::with_failed_disks() const {
  BrokerList brokers;
  for (const auto& entry : snapshot_.failed_log_dirs) brokers.push_back(entry.first);
  return brokers;
}

Status Rehearsal::fail_disks(const LocalCluster& cluster) const {
  const auto rules = rules_of(snapshot_);
  for (const auto& [id, paths] : snapshot_.failed_log_dirs) {
    FailedDisk disk{paths};
    for (const auto& [name, observed] : snapshot_.observed) {
      if (observed.replicas.contains(id) && !rules->can_serve(name, id))
        disk.partitions.push_back(name);
    }
    REGENT_TRY(write_local_file(cluster.broker_folder(id) / FailedDisk::file_name,
                                dump_json(as_json(disk))));
  }
  return {};
}

// The admin API could not do this: it cannot choose leaders and ISRs, or leave a partition without
// a leader. So this process takes a turn as the controller. The brokers that were down have run
// once by now, so that starting one later is a restart and not a replaced disk.
Result<std::string> Rehearsal::stage(const LocalCluster& cluster, Duration timeout) const {
  std::vector<LocalProcess> staying;
  std::vector<LocalProcess> leaving;
  for (const auto& [id, process] : cluster.processes()) {
    (snapshot_.metadata.is_up(id) ? staying : leaving).push_back(process);
  }
  if (!end_processes(leaving, SIGTERM, timeout)) {
    return fail(ErrorCode::failed, "the brokers that were down in the snapshot did not stop");
  }
  REGENT_ASSIGN(config, cluster.config(cluster.brokers().front()));

  // Frozen, the brokers cannot challenge us for the seat halfway.
  for (const LocalProcess& process : staying) process.signal(SIGSTOP);
  std::string id;
  const Status written = rewrite_store(config, timeout, [&](const Metadata& fresh) {
    id = fresh.cluster.id;
    return rehearsed_metadata(snapshot_, fresh, wall_clock_now());
  });
  for (const LocalProcess& process : staying) process.signal(SIGCONT);
  REGENT_TRY(written);
  return id;
}

bool Rehearsal::is_shown_by(const Metadata& metadata) const {
  return metadata.topics.size() == snapshot_.metadata.topics.size() &&
         among(metadata.live_brokers(), down_brokers()).empty();
}

}  // namespace regent
