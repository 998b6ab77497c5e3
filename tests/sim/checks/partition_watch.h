#pragma once

#include <map>

#include "cluster/broker/broker.h"
#include "tests/sim/checks/ledger.h"

namespace regent::sim {

/// Whether a run's faults stay within what the cluster promises to survive.
enum class Loss {
  forbidden,
  /// An election that is recorded as possibly losing records begins a new ledger.
  only_if_recorded,
};

/// Follows one partition through the store and on every broker, and throws a Violation when it
/// breaks an invariant. It reads brokers without changing them.
class PartitionWatch {
 public:
  PartitionWatch(TopicPartition name, PartitionKey key, Loss loss)
      : name_(std::move(name)), key_(key), loss_(loss) {}

  const TopicPartition& name() const { return name_; }
  const PartitionState& stored() const { return versions_.rbegin()->second; }
  /// The ledger that holds for whoever believes `state`.
  Ledger& ledger_for(const PartitionState& state);
  /// The same for what the broker last believed; null if it never knew the partition.
  Ledger* ledger_seen_by(BrokerId broker);

  /// For elections from now on. Earlier ones still may not have lost anything.
  void allow_recorded_loss();
  bool may_lose() const { return loss_ != Loss::forbidden; }

  /// True if it tells of an election that may lose records.
  bool note_stored(const PartitionState& state);
  /// After each of the broker's tasks. True if check_member() is due for the members.
  bool observe(BrokerId id, Broker& broker);
  void note_process_ended(BrokerId id);
  /// The broker must be running as the incarnation that the store holds.
  void check_member(BrokerId id, Broker& broker);

 private:
  struct Epoch {
    std::optional<BrokerId> leader;
    Offset end = 0;  ///< How far its leader has written.
  };
  struct Sighting {
    const PartitionState* believed = nullptr;
    LogEnd log;
    Offset high_watermark = 0;
  };

  void check_transition(const PartitionState& old, const PartitionState& state) const;
  const PartitionState* check_belief(BrokerId id, const PartitionState* view,
                                     const Sighting& before);
  void note_compaction(BrokerId id, const Log* log);
  void check_append(BrokerId id, const LogEnd& end);
  void check_watermark(BrokerId id, const Log& log, const Sighting& before,
                       const PartitionState& believed);

  TopicPartition name_;
  PartitionKey key_;
  Loss loss_;
  std::optional<LeaderEpoch> first_ledger_through_;  ///< The last lossy epoch while forbidden.
  std::map<PartitionVersion, PartitionState> versions_;
  std::map<LeaderEpoch, Epoch> epochs_;
  std::map<std::optional<LeaderEpoch>, Ledger> ledgers_;
  std::map<BrokerId, Sighting> sightings_;
  std::map<BrokerId, Ledger*> last_ledgers_;
  /// How far each log has been compacted, which the log itself may forget in a power cut.
  std::map<BrokerId, Offset> compacted_below_;
  Offset thinned_below_ = 0;  ///< See Ledger::thinned_below.
};

}  // namespace regent::sim
