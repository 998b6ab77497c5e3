#pragma once

// How a cluster keeps leadership off a broker. Regent's controller does it by itself. On Apache
// Kafka the tools put the broker last in its replica lists, and mark it in the cluster's configs.

#include "admin/snapshot/snapshot.h"

namespace regent {

bool drains_by_reordering(const Snapshot& snapshot);
inline bool can_drain(const Snapshot& snapshot) {
  return snapshot.can(Capability::drain) || drains_by_reordering(snapshot);
}

/// The brokers that are drained, up or down, by id.
BrokerList drained_brokers(const Metadata& metadata);

/// The cordoned brokers because of which the cluster refuses to reorder this list.
BrokerList cordons_against_reordering(const Snapshot& snapshot, const BrokerList& replicas);

/// The cluster-wide config that marks a drained broker. Kafka stores any key, but hides the values
/// of those that it does not know, so the id is part of the name.
std::string drain_mark_key(BrokerId broker);
/// The broker that a config key marks, if it is such a mark.
std::optional<BrokerId> broker_marked_by(std::string_view key);

}  // namespace regent
