#include "admin/rules/kafka_rules.h"

#include "admin/rules/controller_dry_run.h"
#include "admin/snapshot/capabilities.h"

namespace regent {

ClusterBehaviour KafkaRules::behaviour() const {
  return {.elects_longest_log = false,
          .recovers_after_crashes = false,
          // For an unclean shutdown, see ReplicationControlManager.handleBrokerShutdown.
          .every_crash_ends_eligibility = true,
          .automatic_unclean = honours_unclean_setting(snapshot_) ? AutomaticUnclean::within_minutes
                                                                  : AutomaticUnclean::never,
          .remembers_down_brokers = false,
          .mends_damaged_logs = false,
          .sets_lost_records_aside = false,
          .brokers_agree_on_cleanup = false,
          .has_transactions = true,
          .has_cleaner_threads = true,
          .throttles_by_config = true};
}

Status KafkaRules::require_understood() const {
  if (snapshot_.kafka.not_kafka_because.empty()) return {};
  return fail(
      ErrorCode::unsupported,
      "this server is not Apache Kafka ({}), so its ISR may not mean what Kafka's does, and "
      "this depends on the ISR",
      snapshot_.kafka.not_kafka_because);
}

std::optional<std::string> KafkaRules::caveat() const {
  if (snapshot_.described) {
    return "the text of kafka-topics.sh --describe shows no racks, sizes, controllers or empty "
           "brokers, and may not have every topic. Which brokers are up is inferred from the ISRs";
  }
  if (!snapshot_.kafka.newer_than_known) return std::nullopt;
  return fmt::format(
      "this Kafka is newer than {}, the newest that this Regent knows, and is judged by that "
      "release's rules",
      to_string(newest_kafka));
}

// Partition.effectiveMinIsr counts the replicas that a move is still adding.
std::int32_t KafkaRules::min_isr_in_force(const PartitionState& state,
                                          std::int32_t configured) const {
  if (!caps_min_isr(snapshot_)) return configured;
  return std::min(configured, static_cast<std::int32_t>(state.replicas.size()));
}

std::int32_t KafkaRules::configured_min_isr(const Topic& topic,
                                            std::optional<BrokerId> leader) const {
  return leader ? min_isr_on(metadata_, topic, *leader) : topic_policy(metadata_, topic).min_isr;
}

bool KafkaRules::can_serve(const TopicPartition& name, BrokerId broker) const {
  const ReplicaStatus* copy = snapshot_.replica(name, broker);
  return metadata_.is_up(broker) && (copy == nullptr || !copy->damaged);
}

// ReplicationControlManager.handleDirectoriesOffline only moves leaders. A follower on the failed
// directory stays in the ISR until replica.lag.time.max.ms has passed.
PartitionState KafkaRules::true_state(const TopicPartition& name) const {
  PartitionState state = *metadata_.partition(name);
  // Kafka knows nothing of a move that waits in the queue of a job of `regent serve`.
  if (state.reassignment && state.reassignment->queued && state.adding().empty()) {
    state.reassignment.reset();
  }
  const auto is_lost = [&](BrokerId id) { return metadata_.is_up(id) && !can_serve(name, id); };
  if (state.leader) std::erase_if(state.isr, is_lost);
  return state;
}

const BrokerList& KafkaRules::eligible_without_copy(const TopicPartition& name) const {
  static const BrokerList none;
  const auto found = snapshot_.observed.find(name);
  return found == snapshot_.observed.end() ? none : found->second.eligible_without_copy;
}

// Under ZooKeeper a broker that is down and holds nothing has left no trace. KRaft keeps its
// registration, though before 4.0 it does not list it.
Result<Done> KafkaRules::check(const ForgetBroker& request) const {
  REGENT_TRY(require_known(snapshot_, Withheld::topic_configs));
  if (metadata_.broker(request.broker) == nullptr) return Done{};
  return dry_run_on(snapshot_, request);
}

Result<AdminReply> KafkaRules::answer(const AdminRequest& request) const {
  if (const auto needed = capability_for(request)) return lacking(*needed);
  using Reply = Result<AdminReply>;
  const Error own_store{ErrorCode::unsupported,
                        "this is only for Regent's own brokers, and the cluster is Apache Kafka"};
  return std::visit(
      Overloaded{[](const StopBrokers&) -> Reply { return lacking(Capability::remote_shutdown); },
                 [](const DrainBroker&) -> Reply { return lacking(Capability::drain); },
                 [](const UndeleteTopic&) -> Reply { return lacking(Capability::undelete); },
                 [&](const AddVoter&) -> Reply { return own_store; },
                 [&](const RemoveVoter&) -> Reply { return own_store; },
                 [&](const CopyMetadata&) -> Reply { return own_store; },
                 [&](const DeleteTopics& it) { return as_admin_reply(dry_run_on(snapshot_, it)); },
                 [&](const auto& it) -> Reply {
                   if constexpr (requires { this->check(it); })
                     return as_admin_reply(this->check(it));
                   return Error{ErrorCode::unsupported, "only the cluster itself can answer that"};
                 }},
      request);
}

}  // namespace regent
