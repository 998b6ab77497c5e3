#pragma once

#include "admin/rules/kafka_releases.h"
#include "admin/rules/rules.h"

namespace regent {

/// How a partition is given a new target.
enum class MoveOrdering { direct, after_cancelling };

/// The ISR without unreachable brokers, which Kafka may still list. Empty if there is no leader.
inline BrokerList answering_isr(const Snapshot& snapshot, const PartitionState& state) {
  return state.leader ? without(state.isr, snapshot.unreachable) : BrokerList();
}

/// Apache Kafka's rules for the snapshot's release and mode, taken from its source. Kafka carries
/// out any request at once, so these also include the safety checks that its controller lacks.
class KafkaRules final : public Rules {
 public:
  explicit KafkaRules(const Snapshot& snapshot)
      : snapshot_(snapshot), metadata_(snapshot.metadata) {}

  // kafka_rules.cpp
  ClusterBehaviour behaviour() const override;
  Status require_understood() const override;
  std::optional<std::string> caveat() const override;
  std::int32_t min_isr_in_force(const PartitionState& state,
                                std::int32_t configured) const override;
  /// The leader's own min.insync.replicas decides. Without a leader, the highest of any broker.
  std::int32_t configured_min_isr(const Topic& topic, std::optional<BrokerId> leader) const;
  bool can_serve(const TopicPartition& name, BrokerId broker) const override;
  Result<AdminReply> answer(const AdminRequest& request) const override;

  // kafka_elections.cpp
  bool needs_unclean_election(const TopicPartition& name) const override;
  UncleanDecider unclean_decider() const override;
  Impact impact_of_losing(const BrokerList& lost) const override;
  std::vector<std::string> doubts_about_losing(const BrokerList& lost) const override;
  /// The KRaft voters that have stopped following the active controller, or are down as brokers.
  BrokerList absent_voters() const;

  // kafka_moves.cpp
  bool knows_moves() const override;
  Status check_queued_move(const Assignment& line) const override;
  BrokerList awaited_by_move(const PartitionState& state) const override;
  std::optional<std::int64_t> move_throttle(const TopicPartition& name, BrokerId broker,
                                            bool inbound) const override;
  /// How to give a partition this target and keep the copies that it must have, or `unsafe`.
  Result<MoveOrdering> order_move(const Assignment& line) const;

  // kafka_configs.cpp
  bool is_dynamic(std::string_view key) const override;
  std::vector<TopicPartition> harmed_by_min_isr_change(const Topic& topic,
                                                       std::int32_t configured) const override;

 private:
  // Config values are judged only in a dry run; otherwise Kafka itself does that.
  Result<TopicLayout> check(const CreateTopic& request) const;
  Result<TopicLayout> check(const AddPartitions& request) const;
  Result<Done> check(const AlterConfigs& request) const;
  Result<Elections> check(const ElectLeaders& request) const;
  Result<JobStarted> check(const StartReassignment& request) const;
  Result<Cancelled> check(const CancelReassignment& request) const;
  Result<Done> check(const ForgetBroker& request) const;

  Result<Done> check_min_isr_change(const AlterConfigs& request) const;
  Status check_target(const Assignment& line) const;
  void warn_of_layout(TopicLayout& layout, const Topic& topic) const;
  std::optional<QuorumLoss> quorum_loss(const BrokerList& lost) const;
  /// The partition's state, without the replicas that are in its ISR though their copies are lost.
  PartitionState true_state(const TopicPartition& name) const;
  const BrokerList& eligible_without_copy(const TopicPartition& name) const;

  const Snapshot& snapshot_;
  const Metadata& metadata_;
  /// By topic. A list of throttled replicas can be long, so each is parsed once.
  mutable std::map<std::string, TopicSettings> throttled_;
};

}  // namespace regent
