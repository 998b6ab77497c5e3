#include "admin/plan/auto_throttle.h"

#include <algorithm>

#include "admin/rules/rules.h"
#include "admin/wording/wording.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/config/settings.h"

namespace regent {
namespace {

/// About Kafka's quota window, over which a new rate takes effect.
constexpr Duration throttle_step = 10s;
/// Twice Kafka's replica.lag.time.max.ms, which is how late an ISR shows that a rate is too high.
constexpr Duration throttle_hold = 1min;

/// The lowest throttle at which copies still gain on producers who write at this rate.
std::int64_t lowest_throttle(std::int64_t writes) {
  return writes + writes / 4 + static_cast<std::int64_t>(mebibyte);
}

bool is_being_moved(const PartitionState& state) {
  return state.reassignment && !state.reassignment->queued;
}

BrokerList new_copies(const PartitionState& state, const BrokerList& target) {
  return without(target, without(state.replicas, state.adding()));
}

/// Kafka's rates hold for every replica that anyone has listed as throttled, moving or not.
bool recovery_is_throttled(const Snapshot& snapshot, const Topic& topic, PartitionIndex index) {
  const PartitionState& state = topic.partitions[index];
  if (!rules_of(snapshot)->behaviour().throttles_by_config || !state.leader) return false;
  const BrokerList behind =
      among(without(state.replicas, state.isr), snapshot.metadata.live_brokers());
  if (behind.empty()) return false;
  const TopicSettings lists = topic_settings(snapshot.metadata, topic, BrokerId{});
  return lists.leader_throttled.includes(index, *state.leader) ||
         std::ranges::any_of(
             behind, [&](BrokerId id) { return lists.follower_throttled.includes(index, id); });
}

}  // namespace

AutoThrottle::AutoThrottle(const Snapshot& measured) {
  for (const auto& [name, observed] : measured.observed) {
    if (observed.bytes_in_per_second > 0) measured_writes_[name] = *observed.bytes_in_per_second;
  }
}

// A moving partition's own ISR is left out: the throttle also holds back its replicas that fall out
// of sync, so lowering it would keep them out.
AutoThrottle::Health AutoThrottle::read_health(const Snapshot& snapshot, const Targets& targets) {
  const Metadata& metadata = snapshot.metadata;
  const BrokerList live = metadata.live_brokers();
  Health health;
  bool pause_would_harm = false;
  std::map<TopicId, std::vector<BrokerList>> isrs;
  metadata.for_each_partition([&](const Topic& topic, PartitionIndex index,
                                  const PartitionState& state) {
    isrs[topic.id].push_back(state.isr);
    if (state.leader && state.isr.size() == state.replicas.size()) return;
    const TopicPartition name{topic.name, index};
    const bool is_short = !state.leader || (state.under_min_isr() && state.under_replicated());
    const auto target = targets.find(name);
    if (is_short && state.leader && target != targets.end()) {
      const bool replaces_dead = !without(without(state.replicas, *target->second), live).empty();
      pause_would_harm = pause_would_harm || is_being_moved(state) || replaces_dead;
    }
    if (is_short && !pause_would_harm)
      pause_would_harm = recovery_is_throttled(snapshot, topic, index);
    if (is_being_moved(state)) return;
    if (is_short) health.below_min_isr.push_back(name);
    const BrokerList missing = without(state.replicas, state.isr);
    health.is_catching_up = health.is_catching_up || !among(missing, live).empty();
    const auto before = isrs_.find(topic.id);
    if (before == isrs_.end() || index >= std::ssize(before->second)) return;
    const BrokerList lost = among(missing, before->second[index]);
    if (!lost.empty()) health.shrunk.push_back(name);
    for (const BrokerId id : lost) dropped_.emplace(name, id);
  });
  isrs_ = std::move(isrs);
  std::erase_if(dropped_, [&](const Replica& replica) {
    const PartitionState* state = metadata.partition(replica.first);
    return state == nullptr || !contains(without(state->replicas, state->isr), replica.second);
  });
  if (pause_would_harm) health.below_min_isr.clear();
  return health;
}

void AutoThrottle::count_copied(const Snapshot& snapshot, const Targets& targets) {
  std::map<Replica, std::int64_t> unfinished;
  const auto size_now = [&](const Replica& copy, std::int64_t otherwise) {
    const ReplicaStatus* status = snapshot.replica(copy.first, copy.second);
    return status == nullptr ? otherwise : status->size_bytes;
  };
  for (const auto& [name, target] : targets) {
    const PartitionState* state = snapshot.metadata.partition(name);
    if (state == nullptr) continue;
    for (const BrokerId id : new_copies(*state, *target)) {
      const Replica copy{name, id};
      const auto earlier = copies_.find(copy);
      unfinished[copy] = size_now(copy, earlier == copies_.end() ? 0 : earlier->second);
    }
  }
  for (const auto& [copy, size] : copies_) {
    const std::int64_t grown = std::max<std::int64_t>(size_now(copy, size) - size, 0);
    if (grown == 0) continue;
    copied_[{copy.second, true}] += grown;
    const PartitionState* state = snapshot.metadata.partition(copy.first);
    if (state != nullptr && state->leader) copied_[{*state->leader, false}] += grown;
  }
  copies_ = std::move(unfinished);
}

std::int64_t AutoThrottle::write_rate_of(const Snapshot& snapshot,
                                         const TopicPartition& name) const {
  const auto leader = snapshot.metadata.partition(name)->leader;
  const ReplicaStatus* log = leader ? snapshot.replica(name, *leader) : nullptr;
  const auto measured = measured_writes_.find(name);
  return std::max(log == nullptr ? 0 : log->bytes_per_second,
                  measured == measured_writes_.end() ? 0 : measured->second);
}

// A job's throttle counts only that job's copies. Kafka's counts all traffic of every replica that
// is listed as throttled, though it holds back only followers that are out of sync: see
// KafkaApis.sizeOfThrottledPartitions and ReplicaFetcherThread.processPartitionData.
AutoThrottle::Writes AutoThrottle::busiest_writes(const Snapshot& snapshot, const Targets& targets,
                                                  const std::vector<Assignment>& starting) const {
  const Metadata& metadata = snapshot.metadata;
  const bool by_job = !rules_of(snapshot)->behaviour().throttles_by_config;
  std::map<Direction, std::int64_t> writes;
  const auto add = [&](const TopicPartition& name, const BrokerList& into, std::int64_t readers) {
    const std::int64_t written = write_rate_of(snapshot, name);
    for (const BrokerId id : into) writes[{id, true}] += written;
    const auto leader = metadata.partition(name)->leader;
    if (leader) writes[{*leader, false}] += written * readers;
  };
  const auto add_move = [&](const TopicPartition& name, const BrokerList& target) {
    const PartitionState& state = *metadata.partition(name);
    const BrokerList copies = new_copies(state, target);
    if (copies.empty()) return;
    add(name, copies, by_job ? std::ssize(copies) : std::ssize(united(target, state.replicas)) - 1);
  };
  for (const Assignment& line : starting) add_move(line.name(), line.replicas);
  for (const auto& [topic_name, topic] : metadata.topics) {
    const bool has_lists = !by_job && std::ranges::any_of(topic.overrides.values, [](auto& entry) {
      return entry.first.ends_with(".throttled.replicas");
    });
    const TopicSettings lists =
        has_lists ? topic_settings(metadata, topic, BrokerId{}) : TopicSettings();
    for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
      const PartitionState& state = topic.partitions[index];
      if (!has_lists && !is_being_moved(state)) continue;
      const TopicPartition name{topic_name, index};
      if (targets.contains(name)) {
        if (is_being_moved(state)) add_move(name, state.reassignment->target);
      } else if (has_lists && state.leader) {
        BrokerList into = without(state.replicas, {*state.leader});
        const auto readers =
            lists.leader_throttled.includes(index, *state.leader) ? std::ssize(into) : 0;
        std::erase_if(into,
                      [&](BrokerId id) { return !lists.follower_throttled.includes(index, id); });
        add(name, into, readers);
      }
    }
  }
  Writes busiest;
  for (const auto& [where, written] : writes) {
    if (written > busiest.rate) busiest = {written, where};
  }
  return busiest;
}

void AutoThrottle::hold(Instant now, Duration span) {
  copied_.clear();
  counted_since_ = now;
  next_rise_ = now + span;
}

// A throttle that the copies do not use stays put. Otherwise it would climb until halving it made
// no difference.
bool AutoThrottle::may_rise(const Health& health, std::int64_t writes, Instant now) {
  if (paused_ || now < next_rise_) return false;
  std::int64_t most = 0;
  for (const auto& entry : copied_) most = std::max(most, entry.second);
  const std::int64_t used = most / ((now - counted_since_) / 1s) + writes;
  hold(now, throttle_step);
  return !health.is_catching_up && dropped_.empty() && used >= rate_ / 3 * 2;
}

std::optional<ThrottleChange> AutoThrottle::update(const Snapshot& snapshot,
                                                   const std::vector<Assignment>& plan,
                                                   const std::vector<Assignment>& starting,
                                                   Instant now) {
  Targets targets;
  for (const Assignment& line : plan) targets[line.name()] = &line.replicas;
  const Health health = read_health(snapshot, targets);
  count_copied(snapshot, targets);
  if (copies_.empty()) {
    paused_ = false;
    return std::nullopt;
  }
  const bool pauses = !health.below_min_isr.empty();
  const Writes writes = busiest_writes(snapshot, targets, starting);
  const std::int64_t lowest = lowest_throttle(writes.rate);
  const std::string writing =
      writes.rate == 0 ? "no writes to the moving partitions are seen"
                       : fmt::format("writes to the moving partitions take {} {} broker {}",
                                     format_rate(writes.rate),
                                     writes.where.second ? "into" : "out of", writes.where.first);
  const std::int64_t before = has_started_ ? rate() : 0;
  ThrottleChange change;
  const auto set = [&](std::int64_t to, ThrottleReason reason, std::string message) {
    rate_ = to;
    change = {to, reason, std::move(message)};
  };

  if (!std::exchange(has_started_, true)) {
    hold(now, throttle_step);
    set(lowest + starting_rate - lowest_throttle(0), ThrottleReason::start, "starting; " + writing);
  } else if (!health.shrunk.empty()) {
    hold(now, throttle_hold);
    // One overload shrinks many ISRs over a few seconds, and is answered once.
    if (now >= next_halving_) {
      next_halving_ = now + throttle_step;
      has_halved_ = true;
      set(std::max(rate_ / 2, std::min(rate_, lowest)), ThrottleReason::isr_shrank,
          fmt::format("the ISR of {} shrank", printable(list_partitions(health.shrunk, 3))));
    }
  } else if (may_rise(health, writes.rate, now)) {
    set(rate_ + rate_ / (has_halved_ ? 10 : 4), ThrottleReason::healthy,
        "the cluster is healthy, and the copies use what they have");
  }
  // The margin keeps small swings in the write rate from changing the throttle each time.
  if (rate_ < lowest) set(lowest + writes.rate / 4, ThrottleReason::write_rate, writing);
  if (pauses != std::exchange(paused_, pauses)) {
    hold(now, throttle_hold);
    set(rate_, pauses ? ThrottleReason::below_min_isr : ThrottleReason::recovered,
        pauses ? fmt::format("{} {} below min ISR",
                             printable(list_partitions(health.below_min_isr, 3)),
                             agreeing(health.below_min_isr, "is", "are"))
               : "no other partition is below min ISR any more");
  }
  change.rate = rate();
  return change.rate == before ? std::nullopt : std::optional(std::move(change));
}

}  // namespace regent
