#include "admin/operations/roll_order.h"

#include <algorithm>

#include "admin/rules/rules.h"
#include "cluster/base/text.h"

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

BrokerList absent_brokers(const Snapshot& snapshot) {
  BrokerList absent;
  for (const auto& [id, broker] : snapshot.metadata.brokers) {
    if (broker.liveness != Liveness::live) absent.push_back(id);
  }
  return united(std::move(absent), snapshot.unreachable);
}

Status check_no_failed_log_dir(const Snapshot& snapshot) {
  if (snapshot.failed_log_dirs.empty()) return {};
  const auto& [id, paths] = *snapshot.failed_log_dirs.begin();
  return fail(ErrorCode::unsafe,
              "broker {}'s log directory {} has failed, so its replicas cannot catch up. Mend the "
              "disk and restart that broker first; --force goes on without them",
              id, printable(join(paths, ", ")));
}

Lagging lagging_replicas(const Snapshot& snapshot) {
  const auto rules = rules_of(snapshot);
  const BrokerList live = snapshot.metadata.live_brokers();
  Lagging lagging;
  snapshot.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (state.isr.size() == state.replicas.size()) return;
        const TopicPartition name{topic.name, index};
        BrokerList able = among(state.replicas, live);
        std::erase_if(able, [&](BrokerId id) { return !rules->can_serve(name, id); });
        if (!state.leader && (able != state.replicas || rules->needs_unclean_election(name)))
          return;
        const BrokerList behind = without(without(able, state.isr), state.adding());
        lagging.replicas += std::ssize(behind);
        lagging.brokers = united(std::move(lagging.brokers), behind);
      });
  std::ranges::sort(lagging.brokers);
  return lagging;
}

}  // namespace regent
