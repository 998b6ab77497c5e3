#pragma once

#include <deque>
#include <map>
#include <set>

#include "cluster/broker/replication/partition_table.h"

namespace regent {

/// Makes a planned change of leader lose nothing that the old leader has appended. Both ends hold
/// back the new state: the old leader takes no more records, and the new one keeps following until
/// it has them all. To the rest of the cluster this looks like a delayed metadata update.
class Handovers {
 public:
  /// Makes the replica match the state. It may remove the partition from the table.
  using Apply = std::function<void(const PartitionKey&, const PartitionState&)>;

  Handovers(BrokerContext& context, PartitionTable& table, Apply apply);

  /// True if `state` is deferred, to be applied once this broker's part in a handover is done.
  bool holds_back(Partition& partition, const PartitionState& state);
  /// Call when the new leader has fetched, or the old one has said that its epoch has ended.
  void look_soon(const PartitionKey& key);
  void forget(const PartitionKey& key) { waiting_.erase(key); }
  void tick();
  bool any() const { return !waiting_.empty(); }

 private:
  struct Waiting {
    std::deque<PartitionState> states;  ///< The latest of each epoch, oldest first.
    std::optional<Offset> copied;       ///< The new leader's log end when it last made progress.
    AwakeTime gained{};
  };

  bool must_wait(const Partition& partition, const PartitionState& next) const;
  void advance(const PartitionKey& key);

  BrokerContext& context_;
  PartitionTable& table_;
  Apply apply_;
  std::map<PartitionKey, Waiting> waiting_;
  std::set<PartitionKey> due_;
  Deferred advancing_;
};

}  // namespace regent
