#pragma once

#include "tests/sim/cluster/consumer.h"
#include "tests/sim/cluster/producer.h"
#include "tests/sim/seeds/run_plan.h"

namespace regent::sim {

/// The clients of one partition: an idempotent producer, a consumer, and a careless client that
/// writes once without retrying, at times with acks=1 or to a broker that does not lead. Where
/// records may be deleted, it does that too.
class Workload {
 public:
  /// Their machine, for faults to cut off.
  static constexpr const char* host = "clients";

  Workload(Cluster& cluster, const RunPlan& plan, const TopicPartition& partition);

  /// Ends the flow of new records with a last one, which shows that the partition takes writes.
  void finish();
  /// Whether every write has had its answer, or has no partition left to go to.
  bool is_idle() const;
  std::size_t acknowledged_batches() const { return producer_.acknowledged().size(); }

 private:
  void write_and_rest();
  void write_carelessly();
  void delete_records();
  std::vector<std::string> fresh_values();

  Cluster& cluster_;
  Duration write_gap_;
  Producer producer_;
  Consumer consumer_;
  PartitionClient careless_;
  int careless_in_flight_ = 0;
  std::int64_t values_made_ = 0;
  Timer next_write_;
};

}  // namespace regent::sim
