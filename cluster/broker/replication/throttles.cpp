#include "cluster/broker/replication/throttles.h"

#include <algorithm>

namespace regent {

bool Throttles::Quota::has_room(Instant now) const {
  return std::all_of(limits_.begin(), limits_.end(), [&](const Limit& limit) {
    return limit.bucket->has_room(limit.bytes_per_second, now);
  });
}

std::int32_t Throttles::Quota::slice(std::int32_t most) const {
  constexpr std::int64_t slices_a_second = 20;
  std::int64_t bytes = most;
  for (const Limit& limit : limits_) {
    bytes = std::min(bytes, limit.bytes_per_second / slices_a_second + 1);
  }
  return static_cast<std::int32_t>(bytes);
}

void Throttles::Quota::charge(std::int64_t bytes) const {
  for (const Limit& limit : limits_) limit.bucket->charge(bytes);
}

Throttles::Quota Throttles::quota(Direction direction, const Partition& partition,
                                  BrokerId follower) {
  Quota quota;
  const PartitionState& state = partition.state();
  if (contains(state.isr, follower) || partition.is_in_handover()) return quota;
  const auto limit = [&](Owner owner, std::optional<std::int64_t> rate, JobId job = {}) {
    if (!rate) return;
    const auto bucket = buckets_.try_emplace({direction, owner, job}, context_.loop.now()).first;
    quota.limits_.push_back({&bucket->second, *rate});
  };

  if (contains(state.adding(), follower)) {
    const auto job = context_.metadata.jobs.find(state.reassignment->job);
    if (job != context_.metadata.jobs.end()) {
      limit(Owner::job, job->second.record.throttle, job->first);
    }
  }
  const PartitionIndex index = partition.key().index;
  const BrokerSettings& rates = context_.settings;
  if (direction == Direction::outbound) {
    if (partition.settings().leader_throttled.includes(index, context_.self())) {
      limit(Owner::configs, rates.leader_throttle);
    }
  } else {
    if (partition.settings().follower_throttled.includes(index, follower)) {
      limit(Owner::configs, rates.follower_throttle);
    }
    limit(Owner::refill, rates.refill_throttle);
  }
  return quota;
}

void Throttles::forget_ended_jobs() {
  std::erase_if(buckets_, [&](const auto& entry) {
    if (std::get<Owner>(entry.first) != Owner::job) return false;
    const auto job = context_.metadata.jobs.find(std::get<JobId>(entry.first));
    return job == context_.metadata.jobs.end() || job->second.record.state != JobState::running;
  });
}

}  // namespace regent
