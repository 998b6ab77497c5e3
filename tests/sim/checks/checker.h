#pragma once

#include <map>
#include <set>

#include "tests/sim/checks/partition_watch.h"
#include "tests/sim/checks/store_mirror.h"

namespace regent::sim {

/// Holds a simulated cluster to its safety invariants as it runs, and throws a Violation at the
/// first step that breaks one. Each call looks only at what can have changed.
class Checker {
 public:
  explicit Checker(Loss loss) : loss_(loss) {}

  /// What the store holds, without jobs.
  const Metadata& stored() const { return mirror_.metadata(); }
  /// Whether this running broker is the incarnation that the store holds.
  bool is_admitted(BrokerId id) const;

  void note_commit(BrokerId writer, ControllerEpoch epoch, const std::vector<StoreWrite>& writes);
  /// After each of a broker's tasks. It is remembered until note_process_ended().
  void observe(BrokerId id, Broker& broker);
  void note_process_ended(BrokerId id);

  /// A second broker is about to be damaged. Deleted topics have not been mended since the first.
  void allow_loss_in_deleted_topics();
  bool may_lose(const PartitionKey& key) const { return partitions_.at(key).may_lose(); }

  /// The ledger of a partition that the store holds.
  Ledger& ledger(const TopicPartition& partition);
  /// The ledger to which the broker's answers about the partition belong, or null. It changes when
  /// the broker learns of a re-created topic or of a loss.
  Ledger* ledger_seen_by(BrokerId broker, const TopicPartition& partition);
  /// The leader epoch that the running broker believes in.
  std::optional<LeaderEpoch> epoch_seen_by(BrokerId broker, const TopicPartition& partition) const;

  /// A broker has said that it did not store this value.
  void note_refused(const std::string& value) { refused_.insert(value); }
  void check_not_refused(ByteView value) const;

 private:
  void check_members(const PartitionKey& key, PartitionWatch& watch);

  Loss loss_;
  StoreMirror mirror_;
  std::map<PartitionKey, PartitionWatch> partitions_;
  std::map<BrokerId, Broker*> running_;
  std::map<std::pair<BrokerId, TopicPartition>, Ledger*> last_answered_;
  std::map<ControllerEpoch, BrokerId> controllers_;
  std::set<std::string, std::less<>> refused_;
};

}  // namespace regent::sim
