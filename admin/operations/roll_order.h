#pragma once

// What a roll decides from one snapshot.

#include "admin/snapshot/snapshot.h"

namespace regent {

/// Splits `brokers` into restart steps of one broker or one rack each, with the controller's step
/// last. With `by_rack`, a broker that has no rack is a step of its own.
std::vector<BrokerList> roll_steps(const Snapshot& snapshot, const BrokerList& brokers,
                                   bool by_rack);

/// The brokers that are down or stopping, and then those that count as up but did not answer.
BrokerList absent_brokers(const Snapshot& snapshot);

/// Refuses as `unsafe` while a broker runs without one of its log directories.
Status check_no_failed_log_dir(const Snapshot& snapshot);

struct Lagging {
  std::int64_t replicas = 0;
  BrokerList brokers;
};

/// The replicas on live brokers that are not in sync, leaving out those that a move is adding and
/// those that waiting will not bring back: in a failed directory, or without a leader to follow.
Lagging lagging_replicas(const Snapshot& snapshot);

}  // namespace regent
