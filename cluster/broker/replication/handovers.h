#pragma once

#include <deque>
#include <map>
#include <set>

#include "cluster/broker/replication/partition_table.h"

namespace regent {

/// Makes a planned change of leader lose nothing that the old leader has appended. Both ends hold
/// back the new state: the old leader takes no more records, and the new one goes on following it
/// until it has them all. To the rest of the cluster this is no different from news arriving late.
class Handovers {
 public:
  /// Makes the replica match the state. It may remove the partition from the table.
  using Apply = std::function<void(const PartitionKey&, const PartitionState&)>;

  Handovers(BrokerContext& context, PartitionTable& table, Apply apply);

  /// True if it keeps `state`, to apply it once this broker's part in a handover is done.
  bool holds_back(Partition& partition, const PartitionState& state);
  /// Call when the successor has fetched, or the predecessor has said that its epoch has ended.
  void look_soon(const PartitionKey& key);
  void forget(const PartitionKey& key) { waiting_.erase(key); }
  void tick();
  bool any() const { return !waiting_.empty(); }

 private:
  struct Waiting {
    std::deque<PartitionState> states;  ///< The latest of each epoch, oldest first.
    std::optional<Offset> copied;       ///< How far the new leader had got when it last gained.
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
