#include "cluster/model/cluster_tally.h"

namespace regent {

ClusterTally tally_cluster(const Metadata& metadata) {
  ClusterTally tally{.topics = std::ssize(metadata.topics)};
  for (const auto& [id, broker] : metadata.brokers) ++tally.brokers[broker.liveness];
  metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    ++tally.partitions;
    if (state.reassignment) {
      ++(state.reassignment->queued ? tally.moves_queued : tally.moves_copying);
    } else if (const auto job = metadata.jobs.find(state.last_job); job != metadata.jobs.end()) {
      if (job->second.record.state == JobState::running) ++tally.moves_done;
    }
    if (!state.leader) {
      ++tally.offline;
      return;
    }
    if (state.under_replicated()) ++tally.under_replicated;
    if (state.under_min_isr()) ++tally.under_min_isr;
    if (state.leader != state.replicas.front()) ++tally.not_preferred_leader;
  });
  return tally;
}

}  // namespace regent
