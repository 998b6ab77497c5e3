#pragma once

// What a roll decides from one snapshot.

#include "admin/snapshot/snapshot.h"

namespace regent {

/// `brokers` in the steps in which to restart them: one or one rack at a time, the controller's
/// last. By rack, a broker that has none is a step of its own.
std::vector<BrokerList> roll_steps(const Snapshot& snapshot, const BrokerList& brokers,
                                   bool by_rack);

/// The brokers that are down or stopping, by id.
BrokerList absent_brokers(const Metadata& metadata);
/// Those too that Apache Kafka lists though they do not answer: it takes seconds to miss a broker.
BrokerList absent_brokers(const Snapshot& snapshot);

struct Lagging {
  std::int64_t replicas = 0;
  BrokerList brokers;
};

/// The replicas on live brokers that are not in sync, leaving out those that a move is adding and
/// those that wait, without a leader, for a broker that is down.
Lagging lagging_replicas(const Metadata& metadata);

/// The directory of the local cluster, if this is a rehearsal.
std::optional<std::string> rehearsal_directory(const Metadata& metadata);

}  // namespace regent
