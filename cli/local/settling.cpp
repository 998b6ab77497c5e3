#include "cli/local/settling.h"

#include "admin/backend/connect.h"
#include "admin/backend/polling.h"
#include "admin/operations/elections.h"

namespace regent {
namespace {

/// Replicas that stopped together have little to catch up on.
constexpr Duration catch_up_patience = 10s;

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

void spread_leaders(Backend& backend, const Metadata& metadata, const BrokerList& brokers) {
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
  (void)elect_preferred_when_ready(backend, {.partitions = displaced}, catch_up_patience);
}

}  // namespace regent
