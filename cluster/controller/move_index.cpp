#include "cluster/controller/move_index.h"

#include <algorithm>

#include "cluster/controller/moves.h"

namespace regent {

MoveIndex::MoveIndex(const Metadata& metadata) {
  metadata.for_each_partition(
      [this](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (state.reassignment) add({topic.name, index}, state);
      });
}

void MoveIndex::count(const TopicPartition& name, const PartitionState& state, int times) {
  if (!state.reassignment) return;
  if (state.leader) {
    for (const BrokerId broker : without(state.adding(), state.isr)) copies_[broker] += times;
  }
  JobMoves& job = jobs_[state.reassignment->job];
  const BrokerList targets = copies_to_start(state);
  if (state.reassignment->queued && (state.leader || targets.empty())) {
    std::set<TopicPartition>& alike = job.queued[targets];
    if (times > 0) alike.insert(name);
    if (times < 0) alike.erase(name);
    if (alike.empty()) job.queued.erase(targets);
  }
  job.count += times;
  if (job.count == 0) jobs_.erase(state.reassignment->job);
}

bool MoveIndex::has_room(const BrokerList& brokers, std::int32_t most_copies) const {
  return std::ranges::all_of(brokers, [&](BrokerId broker) {
    const auto running = copies_.find(broker);
    return running == copies_.end() || running->second < most_copies;
  });
}

bool MoveIndex::has_room(const PartitionState& state, std::int32_t most_copies) const {
  const BrokerList targets = copies_to_start(state);
  return targets.empty() || (state.leader && has_room(targets, most_copies));
}

std::optional<TopicPartition> MoveIndex::next_to_start(const JobRecord& job) const {
  const auto moves = jobs_.find(job.id);
  if (moves == jobs_.end()) return std::nullopt;
  const TopicPartition* first = nullptr;
  for (const auto& [targets, alike] : moves->second.queued) {
    if (!has_room(targets, job.max_concurrent)) continue;
    if (first == nullptr || *alike.begin() < *first) first = &*alike.begin();
  }
  return first != nullptr ? std::optional(*first) : std::nullopt;
}

}  // namespace regent
