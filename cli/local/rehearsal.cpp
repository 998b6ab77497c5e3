#include "cli/local/rehearsal.h"

#include <csignal>

#include "admin/input/snapshot_file.h"
#include "admin/rules/kafka_releases.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/rehearsed_load.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "admin/transfer/offline_store.h"
#include "cli/framework/format.h"
#include "cluster/base/json.h"
#include "cluster/config/config_keys.h"
#include "cluster/model/topic_name.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

std::string describe_rehearsed(const Snapshot& snapshot, const BrokerRecord& broker) {
  RehearsedKafka original{snapshot.kafka, snapshot.kraft, snapshot.controller, broker.log_dirs};
  original.traits.release = release_of(snapshot);
  if (!snapshot.kafka.release) original.traits.cordons = snapshot.kraft.has_value();
  // Whether a voter that is a broker is absent follows from that broker's running.
  if (original.kraft) {
    original.kraft->log.reset();
    std::erase_if(original.kraft->absent,
                  [&](BrokerId id) { return snapshot.metadata.brokers.contains(id); });
  }
  return dump_json(as_json(original));
}

}  // namespace

Result<Rehearsal> Rehearsal::read(const std::string& path) {
  const std::string file_name = saved_file_name(path);
  REGENT_ASSIGN(text, read_saved_text(path));
  REGENT_ASSIGN(snapshot, parse_snapshot_file({file_name, text}));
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
  rehearsal.text_ = std::move(text);
  return rehearsal;
}

std::map<BrokerId, ConfigMap> Rehearsal::broker_files() const {
  const auto capabilities = texts_of(snapshot_.capabilities, [](auto it) { return name_of(it); });
  std::map<BrokerId, ConfigMap> files;
  const auto& brokers = snapshot_.metadata.brokers;
  const auto reference = std::ranges::find_if(brokers, [&](const auto& entry) {
    return !entry.second.file_configs.empty() && !contains(snapshot_.unreachable, entry.first);
  });
  for (const auto& [id, broker] : brokers) {
    ConfigMap& file = files[id];
    // Kafka gives no configs for a broker that is down or silent, so it gets another broker's.
    const bool is_unknown = snapshot_.is_kafka() && reference != brokers.end() &&
                            (!broker.is_up() || contains(snapshot_.unreachable, id));
    for (const auto& [name, value] : (is_unknown ? reference->second : broker).file_configs) {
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

Status Rehearsal::save_load(const LocalCluster& cluster) const {
  return write_local_file(cluster.dir() / rehearsed_load_file,
                          snapshot_to_json(load_to_rehearse(snapshot_)));
}

// The brokers that were down have run once by now, so that starting one later is a restart and not
// a replaced disk.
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
  Result<std::string> id = ask_offline(StageRehearsal{StoreLocation::of(config), text_, timeout});
  for (const LocalProcess& process : staying) process.signal(SIGCONT);
  return id;
}

bool Rehearsal::is_shown_by(const Metadata& metadata) const {
  return metadata.topics.size() == snapshot_.metadata.topics.size() &&
         among(metadata.live_brokers(), down_brokers()).empty();
}

}  // namespace regent
