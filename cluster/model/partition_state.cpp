#include "cluster/model/partition_state.h"

#include <algorithm>

namespace regent {

BrokerList PartitionState::adding() const {
  return reassignment ? without(replicas, reassignment->original) : BrokerList{};
}

BrokerList PartitionState::removing() const {
  const bool under_way = reassignment && !reassignment->queued;
  return under_way ? without(replicas, reassignment->target) : BrokerList{};
}

std::int32_t PartitionState::replication_factor() const {
  return static_cast<std::int32_t>(reassignment ? reassignment->original.size() : replicas.size());
}

std::int32_t PartitionState::capped_min_isr(std::int32_t configured) const {
  return std::min(configured, replication_factor());
}

const BrokerList& eventual_replicas(const PartitionState& state) {
  return state.reassignment ? state.reassignment->target : state.replicas;
}

}  // namespace regent
