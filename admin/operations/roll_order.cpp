#include "admin/operations/roll_order.h"

#include <algorithm>

namespace regent {

std::vector<BrokerList> roll_steps(const Snapshot& snapshot, const BrokerList& brokers,
                                   bool by_rack) {
  std::vector<BrokerList> steps;
  std::map<std::string, std::size_t> step_of_rack;
  for (const BrokerId id : brokers) {
    const std::optional<std::string>& rack = snapshot.metadata.broker(id)->rack;
    std::size_t step = steps.size();
    if (by_rack && rack) step = step_of_rack.try_emplace(*rack, step).first->second;
    if (step == steps.size()) steps.emplace_back();
    steps[step].push_back(id);
  }
  const auto controllers = std::ranges::find_if(steps, [&](const BrokerList& step) {
    return snapshot.controller && contains(step, *snapshot.controller);
  });
  if (controllers != steps.end()) std::rotate(controllers, controllers + 1, steps.end());
  return steps;
}

BrokerList absent_brokers(const Metadata& metadata) {
  BrokerList absent;
  for (const auto& [id, broker] : metadata.brokers) {
    if (broker.liveness != Liveness::live) absent.push_back(id);
  }
  return absent;
}

BrokerList absent_brokers(const Snapshot& snapshot) {
  const BrokerList absent = absent_brokers(snapshot.metadata);
  return snapshot.is_kafka() ? united(absent, snapshot.unreachable) : absent;
}

Lagging lagging_replicas(const Metadata& metadata) {
  const BrokerList live = metadata.live_brokers();
  Lagging lagging;
  metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    if (state.isr.size() == state.replicas.size()) return;
    if (!state.leader && !without(state.replicas, live).empty()) return;
    const BrokerList behind =
        among(without(without(state.replicas, state.isr), state.adding()), live);
    lagging.replicas += std::ssize(behind);
    lagging.brokers = united(std::move(lagging.brokers), behind);
  });
  std::ranges::sort(lagging.brokers);
  return lagging;
}

std::optional<std::string> rehearsal_directory(const Metadata& metadata) {
  for (const auto& entry : metadata.brokers) {
    const ConfigMap& configs = entry.second.file_configs;
    if (const auto found = configs.find("regent.rehearsal.dir"); found != configs.end()) {
      return found->second;
    }
  }
  return std::nullopt;
}

}  // namespace regent
