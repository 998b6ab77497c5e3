#pragma once

#include "admin/snapshot/snapshot.h"
#include "cluster/model/impact.h"

namespace regent {

/// Whether the cluster can do without some brokers: it can, it cannot, or that cannot be told.
struct LossVerdict {
  Impact impact;                    ///< Based on what is known.
  std::vector<std::string> doubts;  ///< Sentences on what is not known, and could make it worse.

  bool safe() const { return impact.safe() && doubts.empty(); }
};

/// What losing these brokers together would do, by the snapshot's rules. A live snapshot must have
/// been taken with `probe_brokers` or `statuses`.
LossVerdict foresee_loss(const Snapshot& snapshot, const BrokerList& lost);

/// "stopping broker 2 would take 1 partition offline and stop acks=all writes to 3 partitions", or
/// that this cannot be told, and why. Not for a verdict that is safe.
std::string summarise_harm(const BrokerList& brokers, const LossVerdict& verdict);

}  // namespace regent
