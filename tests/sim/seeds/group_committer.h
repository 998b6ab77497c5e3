#pragma once

#include "tests/sim/cluster/kafka_client.h"

namespace regent::sim {

/// A consumer group that commits ever greater offsets while the faults happen.
class GroupCommitter {
 public:
  GroupCommitter(Cluster& cluster, TopicPartition partition);

  void stop() {
    stopped_ = true;
    next_commit_.reset();
  }
  /// On a recovered cluster: the coordinator has the last acknowledged offset, or one that was
  /// never answered.
  void verify();

 private:
  void commit_and_rest();
  std::optional<BrokerId> coordinator() const;

  Cluster& cluster_;
  TopicPartition partition_;
  KafkaClient client_;
  Offset sent_ = 0;
  Offset acknowledged_ = -1;
  std::set<Offset> unsettled_;
  std::optional<Offset> found_;
  bool stopped_ = false;
  Timer next_commit_;
};

}  // namespace regent::sim
