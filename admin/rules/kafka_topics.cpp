// Creating and growing topics.

#include "admin/rules/controller_dry_run.h"
#include "admin/rules/kafka_config_keys.h"
#include "admin/rules/kafka_rules.h"

namespace regent {
namespace {

Status check_record_count(const Snapshot& snapshot, std::int64_t partitions, std::int64_t others) {
  const auto most = most_records_per_request(snapshot);
  if (!most || partitions + others <= *most) return {};
  return fail(
      ErrorCode::invalid_partitions,
      "Kafka's controller makes at most {} partitions in one request, not {}. Ask for fewer, "
      "and add the rest with topics --alter.",
      *most - others, partitions);
}

/// KRaft's StripedReplicaPlacer turns to brokers that are down when too few are up.
Metadata for_placing(const Snapshot& snapshot, std::int64_t factor) {
  Metadata metadata = snapshot.metadata;
  if (!snapshot.kraft || factor <= std::ssize(metadata.live_brokers())) return metadata;
  for (auto& entry : metadata.brokers) entry.second.liveness = Liveness::live;
  return metadata;
}

}  // namespace

/// Replaces the warnings of Regent's controller with those that apply to Kafka.
void KafkaRules::warn_of_layout(TopicLayout& layout, const Topic& topic) const {
  const PartitionState state{.replicas = layout.assignment.back()};
  const std::int32_t min_isr = min_isr_in_force(state, configured_min_isr(topic, std::nullopt));
  if (min_isr > state.replication_factor()) {
    layout.warnings = {fmt::format(
        "{} is {} but the replication factor is {}, so this Kafka refuses every acks=all write.",
        min_isr_key, min_isr, state.replication_factor())};
  }
}

Result<TopicLayout> KafkaRules::check(const CreateTopic& request) const {
  const BrokerRecord* asked = metadata_.broker(snapshot_.answered_by.value_or(BrokerId{-1}));
  const BrokerSettings defaults = asked != nullptr
                                      ? broker_settings(metadata_, asked->id, asked->file_configs)
                                      : BrokerSettings();
  const bool placed = !request.assignment.empty();
  REGENT_TRY(check_record_count(snapshot_,
                                placed ? std::ssize(request.assignment)
                                       : request.partitions.value_or(defaults.default_partitions),
                                1 + std::ssize(request.configs)));
  CreateTopic bare = request;
  std::erase_if(bare.configs, [](const auto& entry) { return entry.first != min_isr_key; });
  const std::int32_t factor =
      placed ? 0
             : request.replication_factor.value_or(defaults.default_replication_factor.value_or(1));
  REGENT_ASSIGN(layout, dry_run_on(snapshot_, for_placing(snapshot_, factor), bare));
  warn_of_layout(layout, {.overrides = {bare.configs}});
  if (request.dry_run) {
    REGENT_TRY(check_kafka_values(snapshot_, {ConfigScope::topic, request.topic, request.configs},
                                  layout.warnings));
  }
  return std::move(layout);
}

Result<TopicLayout> KafkaRules::check(const AddPartitions& request) const {
  const Topic* topic = metadata_.topic(request.topic);
  if (topic == nullptr) return dry_run_on(snapshot_, request);
  REGENT_TRY(check_record_count(snapshot_, request.partitions - std::ssize(topic->partitions), 0));
  // ReplicationControlManager.createPartitions goes by the first partition, even while it moves.
  const auto factor = std::ssize(topic->partitions.front().replicas);
  for (const BrokerList& replicas : request.assignment) {
    if (std::ssize(replicas) == factor) continue;
    return fail(ErrorCode::invalid_assignment,
                "Kafka gives a new partition as many replicas as partition 0 has, {}, not {}.",
                factor, replicas.size());
  }
  const bool placed = !request.assignment.empty();
  REGENT_ASSIGN(layout,
                dry_run_on(snapshot_, for_placing(snapshot_, placed ? 0 : factor), request));
  warn_of_layout(layout, *topic);
  return std::move(layout);
}

}  // namespace regent
