#pragma once

#include "tests/sim/cluster/partition_client.h"

namespace regent::sim {

/// Reads one partition from its start for as long as it lives. Like Kafka's Java consumer, it
/// checks its position against each new leader's epochs before it reads on (KIP-320).
class Consumer {
 public:
  Consumer(Cluster& cluster, const std::string& host, TopicPartition partition);

  Offset position() const { return position_; }
  /// Where its reading began: the start of the log, if it ever fell behind that.
  Offset start() const { return start_; }
  /// All it has read, without what turned out to be truncated.
  const Bytes& batches() const { return batches_; }
  /// Where it last found that the log no longer held what it had read.
  std::optional<Offset> truncated_at() const { return truncated_at_; }

 private:
  void poll();
  void retry();
  void validate();
  void fetch();
  void start_over(Offset start);
  void rewind(BrokerId leader, Offset offset);

  PartitionClient client_;
  TopicId topic_;
  Offset start_ = 0;
  Offset position_ = 0;
  Bytes batches_;
  std::optional<LeaderEpoch> last_read_epoch_;
  std::optional<LeaderEpoch> validated_epoch_;
  std::optional<Offset> truncated_at_;
  std::set<const Ledger*> ledgers_read_;
};

}  // namespace regent::sim
