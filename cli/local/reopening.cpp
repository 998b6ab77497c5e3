#include "admin/transfer/offline_store.h"
#include "cli/local/servers.h"
#include "cli/local/settling.h"
#include "cli/local/up.h"
#include "cluster/base/text.h"
#include "cluster/controller/stored_keys.h"

namespace regent {
namespace {

Status check_same_cluster(const Arguments& args, const UpRequest& request,
                          const LocalCluster& cluster) {
  const LocalRecord& record = cluster.record;
  const auto differs = [&](const std::string& fact, std::string_view advice = "use another --dir") {
    return fail(ErrorCode::invalid_usage, "{} already holds a cluster {}; {}", cluster.shown_dir(),
                fact, advice);
  };
  if (request.rehearsal && request.rehearsal->checksum() != record.snapshot_checksum) {
    return differs("that was not made from this snapshot");
  }
  if (args[local_flags::metadata].value_or(record.metadata) != record.metadata) {
    return differs(fmt::format("on the {} store", record.metadata));
  }
  if (args[local_flags::base_port].value_or(record.base_port) != record.base_port) {
    return differs(fmt::format("with base port {}", record.base_port));
  }
  const auto count = args[local_flags::brokers].value_or(record.first_broker_count);
  if (count != record.first_broker_count && count != std::ssize(cluster.brokers())) {
    return differs("of " + counted(std::ssize(cluster.brokers()), "broker"),
                   "to add one, give regent local start a new id");
  }
  return {};
}

/// Not a refusal: `start --rack` may have changed a rack, and the first `up` must stay repeatable.
void warn_of_other_racks(Context& context, const LocalCluster& cluster) {
  for (std::int32_t at = 0; at < cluster.record.first_broker_count; ++at) {
    const std::optional<std::string> rack = dealt_rack(context.args(), at);
    if (!rack) return;
    const BrokerId id{at + 1};
    const Result<BrokerConfig> config = cluster.config(id);
    if (!config || config->rack.value_or("") == *rack) continue;
    context.warn(fmt::format(
        "--racks is for a new cluster, so broker {} is not moved to rack '{}'; regent local "
        "restart --rack does that",
        id, printable(*rack)));
  }
}

constexpr Duration store_reading_time = 3s;

/// Those of `brokers` that the store does not list. None if it could not be read.
BrokerList missing_from(const Result<StoreReading>& reading, BrokerList brokers) {
  if (!reading || reading->contents.empty()) return {};
  std::erase_if(brokers,
                [&](BrokerId id) { return reading->contents.contains(stored::broker_key(id)); });
  return brokers;
}

/// Asks the brokers that run, or else reads their disks. None if that cannot be told.
BrokerList forgotten_by_quorum(const LocalCluster& cluster, const BrokerList& brokers) {
  BrokerList running;
  std::vector<std::string> folders;
  const std::map<BrokerId, LocalProcess> processes = cluster.processes();
  for (const BrokerId id : brokers) {
    const Result<BrokerConfig> config = cluster.config(id);
    if (config) folders.push_back(config->metadata_dir);
    if (processes.contains(id)) running.push_back(id);
  }
  if (running.empty()) return missing_from(ask_offline(ReadQuorumFolders{folders}), brokers);
  const auto backend = connect_to_local(cluster, running);
  const Result<Snapshot> snapshot = backend ? (*backend)->snapshot({.topic = ""}) : backend.error();
  if (!snapshot || snapshot->metadata.brokers.empty()) return {};
  BrokerList forgotten = brokers;
  std::erase_if(forgotten, [&](BrokerId id) { return snapshot->metadata.broker(id) != nullptr; });
  return forgotten;
}

/// Starting a decommissioned broker would make it a member again.
Result<BrokerList> brokers_to_reopen(Context& context, const LocalCluster& cluster) {
  const BrokerList brokers = without(cluster.brokers(), cluster.record.left_down);
  if (brokers.empty() || cluster.record.cluster_id.empty()) return brokers;
  REGENT_ASSIGN(config, cluster.config(brokers.front()));
  const BrokerList forgotten =
      cluster.uses_quorum()
          ? forgotten_by_quorum(cluster, brokers)
          : missing_from(
                ask_offline(ReadSharedStore{StoreLocation::of(config), store_reading_time}),
                brokers);
  for (const BrokerId id : forgotten) {
    context.note(
        "Broker {0} is not a member, so it stays down. To add it: regent local start "
        "--dir {1} --broker {0}",
        id, cluster.shown_dir());
  }
  return without(brokers, forgotten);
}

}  // namespace

Status reopen_cluster(Context& context, const UpRequest& request, LocalCluster& cluster) {
  REGENT_TRY(check_same_cluster(context.args(), request, cluster));
  warn_of_other_racks(context, cluster);
  const std::map<BrokerId, LocalProcess> running = cluster.processes();
  REGENT_ASSIGN(outdated, cluster.edit_brokers(cluster.brokers(), request.settings));
  std::erase_if(outdated, [&](BrokerId id) { return !running.contains(id); });
  for (const auto& [key, value] : request.settings) cluster.record.settings[key] = value;
  REGENT_TRY(cluster.write_record());
  if (!outdated.empty()) {
    context.warn(fmt::format("brokers {} were running, and take the new settings when they restart",
                             to_string(outdated)));
  }

  Launch launch(cluster, request.timeout);
  REGENT_TRY(launch.start({}));  // Only ZooKeeper, which knows the brokers.
  REGENT_ASSIGN(wanted, brokers_to_reopen(context, cluster));
  REGENT_TRY(launch.start(wanted));
  REGENT_TRY(launch.wait());
  // From here on the cluster is worth having, if only to ask doctor what is wrong with it.
  launch.keep();
  if (wanted.empty()) return {};
  REGENT_ASSIGN(backend, connect_to_local(cluster, wanted));
  REGENT_ASSIGN(snapshot, wait_for_writes(*backend, wanted, request.timeout));
  if (running.empty()) spread_leaders(*backend, snapshot.metadata, wanted);
  cluster.record.cluster_id = snapshot.metadata.cluster.id;
  return cluster.write_record();
}

}  // namespace regent
