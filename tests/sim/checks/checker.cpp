#include "tests/sim/checks/checker.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "tests/sim/checks/violation.h"

namespace regent::sim {

namespace {

void check_loss_is_in_history(const TopicPartition& partition,
                              const std::vector<StoreWrite>& writes) {
  const bool recorded = std::ranges::any_of(events_in(writes), [&](const HistoryEvent& event) {
    return event.possible_loss && event.topic == partition.topic &&
           event.partition == partition.partition;
  });
  if (recorded) return;
  violate(Invariant::loss_is_recorded,
          "an election for {} may lose records, and its commit holds no event that says so",
          to_string(partition));
}

}  // namespace

bool Checker::is_admitted(BrokerId id) const {
  const auto running = running_.find(id);
  if (running == running_.end()) return false;
  const BrokerRecord* own = running->second->metadata().broker(id);
  const BrokerRecord* record = stored().broker(id);
  return own != nullptr && record != nullptr && own->run == record->run;
}

void Checker::note_commit(BrokerId writer, ControllerEpoch epoch,
                          const std::vector<StoreWrite>& writes) {
  if (const BrokerId first = controllers_.try_emplace(epoch, writer).first->second;
      first != writer) {
    violate(Invariant::one_leader_per_epoch,
            "brokers {} and {} both committed in controller epoch {}", first, writer, epoch);
  }
  for (const StoreWrite& write : writes) {
    mirror_.apply(write, [&](const Topic& topic, PartitionIndex index,
                             const PartitionState& state) {
      const PartitionKey key{topic.id, index};
      PartitionWatch& watch =
          partitions_.try_emplace(key, TopicPartition{topic.name, index}, key, loss_).first->second;
      log_info(
          "stored {}-{} v{}: leader {} epoch {} replicas {} isr {} elr {} last known {} min {}",
          topic.name, index, state.version, state.leader.value_or(BrokerId{-1}), state.leader_epoch,
          to_string(state.replicas), to_string(state.isr), to_string(state.elr),
          to_string(state.last_known_elr), state.min_isr);
      if (watch.note_stored(state)) check_loss_is_in_history(watch.name(), writes);
    });
  }
  for (auto& [key, watch] : partitions_) check_members(key, watch);
}

void Checker::observe(BrokerId id, Broker& broker) {
  running_[id] = &broker;
  for (auto& [key, watch] : partitions_) {
    if (!watch.observe(id, broker)) continue;
    check_members(key, watch);
    if (broker.metadata().partition(key) != nullptr)
      last_answered_[{id, watch.name()}] = watch.ledger_seen_by(id);
  }
}

void Checker::note_process_ended(BrokerId id) {
  running_.erase(id);
  for (auto& [key, watch] : partitions_) watch.note_process_ended(id);
}

void Checker::allow_loss_in_deleted_topics() {
  for (auto& [key, watch] : partitions_) {
    if (stored().topic(key.topic) == nullptr) watch.allow_recorded_loss();
  }
}

Ledger& Checker::ledger(const TopicPartition& partition) {
  PartitionWatch& watch =
      partitions_.at({stored().topic(partition.topic)->id, partition.partition});
  return watch.ledger_for(watch.stored());
}

Ledger* Checker::ledger_seen_by(BrokerId broker, const TopicPartition& partition) {
  return last_answered_[{broker, partition}];
}

std::optional<LeaderEpoch> Checker::epoch_seen_by(BrokerId broker,
                                                  const TopicPartition& partition) const {
  const auto running = running_.find(broker);
  const PartitionState* state =
      running != running_.end() ? running->second->metadata().partition(partition) : nullptr;
  return state != nullptr ? std::optional(state->leader_epoch) : std::nullopt;
}

void Checker::check_not_refused(ByteView value) const {
  if (!refused_.contains(value)) return;
  violate(Invariant::stored_once_in_order, "{} was refused, yet it is in the log", value);
}

void Checker::check_members(const PartitionKey& key, PartitionWatch& watch) {
  if (stored().topic(key.topic) == nullptr) return;
  for (const auto& [id, broker] : running_) {
    if (is_admitted(id)) watch.check_member(id, *broker);
  }
}

}  // namespace regent::sim
