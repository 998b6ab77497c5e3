#include "cluster/controller/impact.h"

#include "cluster/controller/leadership.h"
#include "cluster/controller/voters.h"

namespace regent {
namespace {

AffectedPartition explain(const Metadata& metadata, const Topic& topic, PartitionIndex index,
                          const PartitionState& after, const BrokerList& lost) {
  AffectedPartition affected{topic.name, index, after.replicas, after.isr, after.min_isr};
  const BrokerList others = without(after.replicas, lost);
  BrokerList behind;
  BrokerList absent;
  for (const BrokerId replica : without(others, after.isr)) {
    const BrokerRecord* broker = metadata.broker(replica);
    (broker != nullptr && broker->can_follow() ? behind : absent).push_back(replica);
  }
  if (others.empty()) {
    affected.obstacle = Obstacle::no_other_copy;
  } else if (std::ssize(others) < after.min_isr) {
    affected.obstacle = Obstacle::min_isr_too_high;
  } else if (std::ssize(after.isr) + std::ssize(behind) >= after.min_isr) {
    affected.obstacle = Obstacle::catching_up;
    affected.waiting_for = behind;
  } else {
    affected.obstacle = Obstacle::replica_down;
    affected.waiting_for = absent;
  }
  return affected;
}

}  // namespace

Impact impact_of_losing(const Metadata& metadata, const BrokerList& lost) {
  Brokers brokers = metadata.brokers;
  for (auto& [id, broker] : brokers) {
    if (contains(lost, id)) broker.liveness = Liveness::down;
  }
  Impact impact = impact_on_partitions(
      metadata, lost,
      [&](const Topic&, PartitionIndex, PartitionState& state) { elect_cleanly(state, brokers); });
  impact.quorum_lost = quorum_loss(metadata, lost);
  return impact;
}

Impact impact_on_partitions(const Metadata& metadata, const BrokerList& lost,
                            const FailoverRule& fail_over) {
  Impact impact;
  metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& before) {
        if (!before.leader || among(before.isr, lost).empty()) return;
        PartitionState after = before;
        fail_over(topic, index, after);
        if (!after.leader) {
          impact.offline.push_back(explain(metadata, topic, index, after, lost));
          return;
        }
        if (after.leader != before.leader) {
          impact.leader_moves.push_back({topic.name, index, *before.leader, *after.leader});
        }
        if (after.under_min_isr()) {
          impact.under_min_isr.push_back(explain(metadata, topic, index, after, lost));
        }
      });
  return impact;
}

}  // namespace regent
