#include "cluster/broker/replication/handovers.h"

#include "cluster/base/logging.h"

namespace regent {
namespace {

/// After these failures the old leader has no records to hand over, even if it is up again.
bool is_failure(Reason reason) {
  return reason == Reason::crash || reason == Reason::missed_heartbeats ||
         reason == Reason::session_expiry || reason == Reason::log_damaged;
}

}  // namespace

Handovers::Handovers(BrokerContext& context, PartitionTable& table, Apply apply)
    : context_(context), table_(table), apply_(std::move(apply)), advancing_(context.loop, [this] {
        for (const PartitionKey& key : std::exchange(due_, {})) advance(key);
      }) {}

bool Handovers::must_wait(const Partition& partition, const PartitionState& next) const {
  const Metadata& metadata = context_.metadata;
  const std::optional<BrokerId> from = partition.state().leader;
  if (!metadata.cluster.has_safeguards() || !from || !next.leader || from == next.leader ||
      is_failure(next.leader_reason) || !metadata.is_up(*from) || !metadata.is_up(*next.leader) ||
      !contains(partition.state().replicas, *next.leader)) {
    return false;
  }
  if (partition.serves_followers()) {
    return partition.follower_end(*next.leader) < partition.log().end_offset();
  }
  return next.leader == context_.self() && partition.leader_to_follow() &&
         !partition.leader_has_left();
}

bool Handovers::holds_back(Partition& partition, const PartitionState& state) {
  if (!waiting_.contains(partition.key()) && !must_wait(partition, state)) return false;
  auto& states =
      waiting_.try_emplace(partition.key(), Waiting{.gained = context_.awake}).first->second.states;
  if (!states.empty() && states.back().leader_epoch == state.leader_epoch) states.pop_back();
  states.push_back(state);
  partition.begin_handover();
  look_soon(partition.key());
  return true;
}

void Handovers::look_soon(const PartitionKey& key) {
  if (!waiting_.contains(key)) return;
  due_.insert(key);
  advancing_.schedule();
}

void Handovers::tick() {
  // This only finds those that have stalled, so thousands need not be looked at so often.
  constexpr std::size_t few = 1000;
  if (waiting_.size() > few && context_.awake % 1s != 0ms) return;
  for (const auto& entry : waiting_) look_soon(entry.first);
}

void Handovers::advance(const PartitionKey& key) {
  const auto found = waiting_.find(key);
  if (found == waiting_.end()) return;
  Waiting& waiting = found->second;
  while (!waiting.states.empty()) {
    const PartitionState& next = waiting.states.front();
    if (Partition* partition = table_.find(key); partition && must_wait(*partition, next)) {
      partition->begin_handover();
      const std::optional<Offset> copied = partition->serves_followers()
                                               ? partition->follower_end(*next.leader)
                                               : partition->log().end_offset();
      if (std::exchange(waiting.copied, copied) != copied) waiting.gained = context_.awake;
      if (context_.awake - waiting.gained <= context_.settings.session_timeout) return;
      log_warning("{}: the handover from broker {} to {} has stalled; going on without it",
                  to_string(partition->name()), *partition->state().leader, *next.leader);
    }
    apply_(key, next);
    waiting.states.pop_front();
    waiting.gained = context_.awake;
  }
  waiting_.erase(found);
}

}  // namespace regent
