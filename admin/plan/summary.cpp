#include "admin/plan/summary.h"

#include <algorithm>
#include <cmath>

namespace regent {
namespace {

using BrokerChanges = std::map<BrokerId, BrokerChange>;

BrokerChange& change_of(BrokerChanges& brokers, BrokerId id) {
  const BrokerLoad empty = BrokerLoad::idle();
  return brokers.try_emplace(id, BrokerChange{.id = id, .before = empty, .after = empty})
      .first->second;
}

void add_load(BrokerChanges& brokers, BrokerLoad BrokerChange::* side, const BrokerList& replicas,
              const PartitionObservation& observed) {
  for (const BrokerId id : replicas) {
    BrokerLoad& load = change_of(brokers, id).*side;
    load.add_replica(observed);
    if (id == replicas.front()) load.add_leadership(observed, std::ssize(replicas) - 1);
  }
}

void add_move(PlanSummary& summary, BrokerChanges& brokers, const PartitionState& state,
              const BrokerList& after, std::optional<std::int64_t> size) {
  const BrokerList& before = eventual_replicas(state);
  ++summary.partitions;
  if (after == before) return;
  ++summary.partitions_changed;
  summary.removals += std::ssize(without(before, after));
  if (!after.empty() && !before.empty() && after[0] != before[0]) ++summary.leader_changes;
  for (const BrokerId id : without(after, before)) {
    ++summary.copies;
    add_bytes(summary.bytes, size);
    change_of(brokers, id).bytes_in += size.value_or(0);
    if (state.leader) change_of(brokers, *state.leader).bytes_out += size.value_or(0);
  }
}

}  // namespace

const PartitionObservation& observation_of(const Snapshot& snapshot,
                                           const TopicPartition& partition) {
  static const PartitionObservation unknown;
  const auto found = snapshot.observed.find(partition);
  return found == snapshot.observed.end() ? unknown : found->second;
}

std::optional<std::int64_t> size_of(const Snapshot& snapshot, const TopicPartition& partition) {
  return observation_of(snapshot, partition).size_bytes;
}

void BrokerLoad::add_replica(const PartitionObservation& partition) {
  ++replicas;
  add_bytes(bytes, partition.size_bytes);
  add_bytes(bytes_in_per_second, partition.bytes_in_per_second);
}

void BrokerLoad::add_leadership(const PartitionObservation& partition, std::int64_t followers) {
  ++leaders;
  add_bytes(leader_bytes_in_per_second, partition.bytes_in_per_second);
  add_bytes(bytes_out_per_second, partition.bytes_out_per_second);
  for (; followers > 0; --followers) add_bytes(bytes_out_per_second, partition.bytes_in_per_second);
}

void add_bytes(std::optional<std::int64_t>& sum, std::optional<std::int64_t> bytes) {
  if (!sum || !bytes || __builtin_add_overflow(*sum, *bytes, &*sum)) sum.reset();
}

Duration time_to_copy(std::int64_t bytes, std::int64_t bytes_per_second) {
  // Caps the estimate so that it cannot overflow a Duration.
  constexpr double longest_ms = 1e15;
  const double ms = 1000 * static_cast<double>(bytes) / static_cast<double>(bytes_per_second);
  return Duration(static_cast<std::int64_t>(std::ceil(std::min(ms, longest_ms))));
}

PlanSummary summarise(const Snapshot& snapshot, const std::vector<Assignment>& proposed,
                      std::optional<std::int64_t> throttle) {
  const Metadata& metadata = snapshot.metadata;
  std::map<const PartitionState*, const BrokerList*> targets;
  for (const Assignment& line : proposed) targets[metadata.partition(line.name())] = &line.replicas;

  PlanSummary summary{.bytes = 0};
  BrokerChanges brokers;
  for (const auto& [id, record] : metadata.brokers) change_of(brokers, id).rack = record.rack;
  metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        const PartitionObservation& observed = observation_of(snapshot, {topic.name, index});
        const auto target = targets.find(&state);
        const bool planned = target != targets.end();
        const BrokerList& before = eventual_replicas(state);
        add_load(brokers, &BrokerChange::before, before, observed);
        add_load(brokers, &BrokerChange::after, planned ? *target->second : before, observed);
        if (planned) add_move(summary, brokers, state, *target->second, observed.size_bytes);
      });

  std::int64_t busiest = 0;
  for (auto& [id, broker] : brokers) {
    busiest = std::max({busiest, broker.bytes_in, broker.bytes_out});
    summary.brokers.push_back(std::move(broker));
  }
  if (throttle && *throttle > 0) {
    summary.throttle = throttle;
    if (summary.bytes) summary.duration_ms = time_to_copy(busiest, *throttle);
  }
  return summary;
}

}  // namespace regent
