#include "admin/backend/connect.h"
#include "admin/backend/polling.h"
#include "admin/operations/elections.h"
#include "admin/transfer/offline_store.h"
#include "cli/framework/checks.h"
#include "cli/local/local.h"
#include "cli/local/servers.h"
#include "cluster/controller/stored_keys.h"

namespace regent {
namespace {

/// Replicas that stopped together have little to catch up on.
constexpr Duration catch_up_timeout = 10s;

bool takes_writes(const Metadata& metadata, const BrokerList& brokers) {
  bool ready = without(brokers, metadata.live_brokers()).empty();
  metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    const bool needs_unclean_election =
        state.isr.empty() && state.elr.empty() && state.last_known_elr.empty();
    if (needs_unclean_election || !without(state.replicas, brokers).empty()) return;
    ready = ready && state.leader && !state.under_min_isr();
  });
  return ready;
}

/// After a full stop, the broker that stopped last leads nearly everything. This does now what the
/// periodic election would do minutes later, if that is on; failing to is no harm.
void restore_preferred_leaders(Backend& backend, const Metadata& metadata,
                               const BrokerList& brokers) {
  const BrokerRecord& first = metadata.brokers.at(brokers.front());
  if (!broker_settings(metadata, first.id, first.file_configs).auto_leader_rebalance) return;
  std::vector<TopicPartition> displaced;
  metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        const BrokerId preferred = state.replicas.front();
        if (!state.leader || state.leader == preferred || !contains(brokers, preferred)) return;
        if (!metadata.brokers.at(preferred).drained) displaced.push_back({topic.name, index});
      });
  if (displaced.empty()) return;
  (void)elect_preferred_when_ready(backend, {.partitions = displaced}, catch_up_timeout);
}

Status check_same_cluster(const Arguments& args, const UpRequest& request,
                          const LocalCluster& cluster) {
  const LocalRecord& record = cluster.record;
  const auto differs = [&](const std::string& fact, std::string_view advice = "use another --dir") {
    return usage_error("{} already holds a cluster {}; {}", cluster.shown_dir(), fact, advice);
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
    const std::optional<std::string> rack = rack_at(context.args(), at);
    if (!rack) return;
    const BrokerId id{at + 1};
    const Result<BrokerConfig> config = cluster.config(id);
    if (!config || config->rack.value_or("") == *rack) continue;
    context.warn(
        "--racks is for a new cluster, so broker {} is not moved to rack '{}'; regent local "
        "restart --rack does that",
        id, printable(*rack));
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

/// Asks the brokers that run, or else reads their disks. None if that cannot be reference.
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
  const Result<Snapshot> snapshot =
      backend ? (*backend)->snapshot(without_topics()) : backend.error();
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

Result<std::unique_ptr<Backend>> connect_to_local(const LocalCluster& cluster,
                                                  const BrokerList& brokers) {
  ConnectOptions options{.expected_cluster_id = cluster.record.cluster_id};
  for (const BrokerId id : brokers) {
    REGENT_ASSIGN(config, cluster.config(id));
    options.admin_urls.push_back(config.admin_url);
  }
  return connect_to_cluster(options);
}

Result<Snapshot> wait_for_writes(Backend& backend, const BrokerList& brokers, Duration timeout,
                                 const std::function<bool(const Metadata&)>& also) {
  const auto reached = [&](const Snapshot& now) -> Result<bool> {
    return takes_writes(now.metadata, brokers) && (!also || also(now.metadata));
  };
  return wait_for_snapshot(backend, {}, {timeout, "the cluster to take writes"}, reached);
}

Status reopen_cluster(Context& context, const UpRequest& request, LocalCluster& cluster) {
  REGENT_TRY(check_same_cluster(context.args(), request, cluster));
  warn_of_other_racks(context, cluster);
  const std::map<BrokerId, LocalProcess> running = cluster.processes();
  REGENT_ASSIGN(outdated, cluster.edit_brokers(cluster.brokers(), request.settings));
  std::erase_if(outdated, [&](BrokerId id) { return !running.contains(id); });
  for (const auto& [key, value] : request.settings) cluster.record.settings[key] = value;
  REGENT_TRY(cluster.write_record());
  if (!outdated.empty()) {
    context.warn("brokers {} were running, and take the new settings when they restart",
                 to_string(outdated));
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
  if (running.empty()) restore_preferred_leaders(*backend, snapshot.metadata, wanted);
  cluster.record.cluster_id = snapshot.metadata.cluster.id;
  return cluster.write_record();
}

}  // namespace regent
