#include "admin/operations/move_tracking.h"

#include <algorithm>
#include <utility>

#include "cluster/config/settings.h"

namespace regent {
namespace {

/// Shorter for a move that was never seen running: its plan may simply not have been executed.
constexpr Duration unseen_move_lag_allowed = 2s;
/// Between repairs of a throttle that still looks lost, as it does where Kafka hides the rates.
constexpr Duration throttle_repair_pause = 5s;

/// A move may wait for hours, and starting it must not undo what someone has done meanwhile.
void check_unchanged(TrackedMove& move, const PartitionState& state, Instant now) {
  const BrokerList& replicas = eventual_replicas(state);
  if (replicas == *move.from || replicas == move.replaces) return;
  // Kafka lists a move's original replicas in the order of its target.
  if (move.replaces && std::ranges::is_permutation(replicas, *move.from)) return;
  if (!state.reassignment) {
    // The move that this one replaces has just ended, and the broker has yet to hear of that.
    if (move.replaces && looks_mid_move(state, *move.from, *move.replaces)) return;
    // The first reading may still have listed the replicas that an earlier move had just removed.
    if (now < move.doubt_until &&
        std::ranges::mismatch(replicas, *move.from).in1 == replicas.end()) {
      move.from = replicas;
      return;
    }
    // It was started after all, by a request whose answer was lost.
    if (looks_mid_move(state, *move.from, move.line.replicas)) {
      move.stage = MoveStage::in_doubt;
      move.doubt_until = now + metadata_lag_allowed;
      return;
    }
  }
  move.stage = MoveStage::diverged;
  move.doubt_until = {};
}

BrokerList brokers_added_by(const PartitionState& state, const BrokerList& target) {
  return without(target, without(state.replicas, state.adding()));
}

/// Whether every replica of these running moves is held to `rate` or less, where its broker
/// answers.
bool are_throttled(const Snapshot& snapshot, const std::set<TopicPartition>& moves,
                   std::int64_t rate) {
  const Metadata& metadata = snapshot.metadata;
  std::map<BrokerId, BrokerSettings> brokers;
  for (const BrokerId id : without(metadata.live_brokers(), snapshot.unreachable)) {
    brokers.emplace(id, broker_settings(metadata, id, {}));
  }
  const Topic* topic = nullptr;
  TopicSettings lists;
  for (const TopicPartition& name : moves) {
    if (topic == nullptr || topic->name != name.topic) {
      topic = metadata.topic(name.topic);
      lists = topic_settings(metadata, *topic, BrokerId{});
    }
    const PartitionState& state = topic->partitions[name.partition];
    const BrokerList adding = state.adding();
    if (!std::ranges::all_of(adding, [&](BrokerId id) { return brokers.contains(id); })) continue;
    for (const BrokerId id : state.replicas) {
      if (!brokers.contains(id)) continue;
      const bool is_new = contains(adding, id);
      const auto& list = is_new ? lists.follower_throttled : lists.leader_throttled;
      const auto limit = is_new ? brokers.at(id).follower_throttle : brokers.at(id).leader_throttle;
      if (!list.includes(name.partition, id) || !limit || *limit > rate) return false;
    }
  }
  return true;
}

}  // namespace

bool looks_mid_move(const PartitionState& state, const BrokerList& from, const BrokerList& target) {
  if (std::ranges::mismatch(target, state.replicas).in1 != target.end()) return false;
  if (state.replicas != target) return true;
  return without(from, target).empty() && !without(without(target, from), state.isr).empty();
}

std::optional<std::int64_t> throttle_in_force(const Metadata& metadata, const Assignment& line) {
  const PartitionState* state = metadata.partition(line.name());
  if (state == nullptr || eventual_replicas(*state) != line.replicas) return std::nullopt;
  const ThrottledReplicas listed =
      topic_settings(metadata, *metadata.topic(line.topic), BrokerId{}).follower_throttled;
  for (const BrokerId id : state->adding()) {
    if (listed.includes(line.partition, id))
      return broker_settings(metadata, id, {}).follower_throttle;
  }
  return std::nullopt;
}

void TrackedMove::observe(const PartitionState* state, Instant now, bool will_start) {
  if (state == nullptr) {
    stage = MoveStage::gone;
    return;
  }
  if (!from) {
    from = without(state->replicas, state->adding());
    if (state->reassignment) replaces = state->reassignment->target;
    doubt_until = now + metadata_lag_allowed;
  }
  const bool on_target = eventual_replicas(*state) == line.replicas;
  if (on_target && state->reassignment) {
    stage = MoveStage::moving;
    return;
  }
  if (stage == MoveStage::waiting && will_start && !on_target) {
    return check_unchanged(*this, *state, now);
  }
  if (stage == MoveStage::waiting) doubt_until = now + unseen_move_lag_allowed;
  if (stage == MoveStage::moving) doubt_until = now + metadata_lag_allowed;
  if (!state->reassignment && now < doubt_until && looks_mid_move(*state, *from, line.replicas)) {
    stage = MoveStage::in_doubt;
  } else {
    stage = on_target ? MoveStage::done : MoveStage::diverged;
  }
}

CopySlots::CopySlots(const Snapshot& snapshot, std::int32_t most, bool throttled)
    : most_(most), up_(snapshot.metadata.live_brokers()) {
  if (throttled) up_ = without(up_, snapshot.unreachable);
  snapshot.metadata.for_each_partition(
      [&](const Topic&, PartitionIndex, const PartitionState& state) {
        if (!state.reassignment || !state.leader) return;
        for (const BrokerId id : without(state.adding(), state.isr)) ++copies_[id];
      });
}

bool CopySlots::has_room(const PartitionState& state, const BrokerList& target) const {
  return std::ranges::all_of(brokers_added_by(state, target), [&](BrokerId id) {
    const auto copies = copies_.find(id);
    // Retargeting a running move is exempt from the limit: it reuses that slot and may unblock it.
    return state.leader && contains(up_, id) &&
           (copies == copies_.end() || copies->second < most_ || state.reassignment);
  });
}

void CopySlots::take(const PartitionState& state, const BrokerList& target) {
  for (const BrokerId id : brokers_added_by(state, target)) ++copies_[id];
}

bool ThrottleWatch::needs_renewal(const Snapshot& snapshot, const std::vector<Assignment>& plan,
                                  std::int64_t rate, Instant now) {
  std::set<TopicPartition> own;
  BrokerList brokers;
  for (const Assignment& line : plan) {
    const PartitionState* state = snapshot.metadata.partition(line.name());
    if (state == nullptr || eventual_replicas(*state) != line.replicas || state->adding().empty()) {
      continue;
    }
    own.insert(line.name());
    brokers = united(std::move(brokers), state->replicas);
  }
  if (own.empty()) return false;
  std::vector<TopicPartition> others;
  snapshot.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (state.adding().empty() || among(state.replicas, brokers).empty()) return;
        if (!own.contains({topic.name, index})) others.push_back({topic.name, index});
      });
  const bool others_changed = std::exchange(other_moves_, others) != others;
  if (are_throttled(snapshot, own, rate)) {
    next_repair_ = {};
    return others_changed;
  }
  if (now < next_repair_) return others_changed;
  next_repair_ = now + throttle_repair_pause;
  return true;
}

}  // namespace regent
