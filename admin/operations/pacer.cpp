#include "admin/operations/pacer.h"

#include <algorithm>

namespace regent {

Status Pacer::step(Backend& backend, const Snapshot& snapshot, const std::vector<Assignment>& plan,
                   const std::vector<Assignment>& starting) {
  if (auto change = throttle_.update(snapshot, plan, starting, backend.clock().now())) {
    unsent_ = std::move(change);
  }
  // Kafka keeps a rate on each broker, so one that was away has missed the changes.
  const BrokerList answering = without(snapshot.metadata.live_brokers(), snapshot.unreachable);
  if (!unsent_ && answering == told_) return {};
  const bool is_moving = std::ranges::any_of(plan, [&](const Assignment& line) {
    const PartitionState* state = snapshot.metadata.partition(line.name());
    return state != nullptr && state->reassignment;
  });
  const Status sent = is_moving ? backend.throttle_moves(plan, rate()) : Status();
  // A broker died after the snapshot was taken. The next snapshot will show that.
  if (!sent && sent.error().code == ErrorCode::broker_down) return {};
  REGENT_TRY(sent);
  told_ = answering;
  if (unsent_) report_(*std::exchange(unsent_, std::nullopt));
  return {};
}

}  // namespace regent
