// What becomes of a broker's copies when it starts with less than it had, or with a disk back.

#include <algorithm>

#include "cluster/controller/decisions.h"
#include "cluster/controller/leadership.h"

namespace regent {

void distrust_copies(Draft& draft, const BrokerRecord& known, const Registration& registration,
                     const Cause& cause) {
  const Metadata& metadata = draft.metadata();
  const BrokerId broker = known.id;
  const bool other_disk = known.disk != registration.broker.disk;
  metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& current) {
        const bool was_eligible = contains(current.elr, broker);
        if (!was_eligible && !contains(current.last_known_elr, broker)) return;
        PartitionState state = current;
        disqualify(state, broker);
        // An empty log must not win a recovery election, or the others would truncate to it.
        if (cause.reason == Reason::disk_replaced &&
            (other_disk || registration.missing.includes({topic.id, index}))) {
          std::erase(state.last_known_elr, broker);
          std::erase_if(state.lost_copies, [&](const LostCopy& it) { return it.broker == broker; });
          if (metadata.cluster.has_safeguards()) {
            state.lost_copies.push_back({broker, known.run, was_eligible});
          }
        }
        draft.update_partition(topic, index, std::move(state), cause);
      });
}

bool reinstate_copies(Draft& draft, const Registration& registration) {
  if (registration.complete_runs.empty()) return false;
  const BrokerId broker = registration.broker.id;
  bool found = false;
  draft.metadata().for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& current) {
        const auto copy = std::ranges::find(current.lost_copies, broker, &LostCopy::broker);
        if (copy == current.lost_copies.end() || !contains(current.replicas, broker) ||
            std::ranges::count(registration.complete_runs, copy->run) == 0) {
          return;
        }
        PartitionState state = current;
        std::erase(state.lost_copies, *copy);
        const bool is_intact = std::ranges::count(registration.intact_runs, copy->run) > 0;
        if (!contains(united(state.elr, state.last_known_elr), broker)) {
          (copy->was_eligible && is_intact ? state.elr : state.last_known_elr).push_back(broker);
        }
        draft.update_partition(topic, index, std::move(state), {Reason::broker_start, broker});
        found = true;
      });
  return found;
}

}  // namespace regent
