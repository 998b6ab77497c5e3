#pragma once

#include "tests/sim/cluster/kafka_client.h"
#include "tests/sim/seeds/run_plan.h"

namespace regent::sim {

/// Asks random brokers for random changes, sensible or not, while the faults happen. It keeps to
/// the plan's least_copies(), and forces a loss only where the plan allows one.
class Administrator {
 public:
  Administrator(Cluster& cluster, const RunPlan& plan);

  void stop() { lifetime_.reset(); }
  /// Where the plan allows loss, a partition may have no replica left that counts, and then only an
  /// unclean election brings it back.
  void revive_lost_partitions();
  /// Whether every request has been answered, or has died with its broker.
  bool is_idle() const { return unanswered_.use_count() == 1; }
  std::int64_t accepted_requests() const { return *accepted_; }

 private:
  void act_and_rest();
  void submit(std::string description, AdminRequest request);
  BrokerList some_replicas();

  void create_missing_topics();
  void delete_topic();
  void undelete_topic();
  void add_partition();
  void reassign();
  void cancel_reassignment();
  void move_between_directories();
  void elect();
  void change_config();
  void stop_broker();
  void drain();
  void look();

  Cluster& cluster_;
  const RunPlan& plan_;
  Random& random_;
  KafkaClient client_;
  /// Each request's callback holds a copy until it runs or is destroyed.
  std::shared_ptr<int> unanswered_ = std::make_shared<int>();
  std::shared_ptr<std::int64_t> accepted_ = std::make_shared<std::int64_t>();
  Lifetime lifetime_;
};

}  // namespace regent::sim
