#include "cluster/replica/leader_state.h"

#include <algorithm>
#include <utility>

namespace regent {

LeaderState::LeaderState(const PartitionState& partition, Offset log_end, AwakeTime now)
    : leader_(*partition.leader), epoch_start_(log_end), version_(partition.version) {
  update(partition, now);
}

void LeaderState::update(const PartitionState& partition, AwakeTime now) {
  if (partition.version != version_) proposal_open_ = false;
  version_ = partition.version;
  meets_min_isr_ = !partition.under_min_isr();

  std::vector<Follower> followers;
  for (const BrokerId replica : without(partition.replicas, {leader_})) {
    const auto known = std::find_if(followers_.begin(), followers_.end(),
                                    [&](const Follower& it) { return it.broker == replica; });
    Follower& follower =
        followers.emplace_back(known != followers_.end() ? *known : Follower{replica});
    const bool in_isr = contains(partition.isr, replica);
    if (in_isr && !follower.in_isr) follower.caught_up = now;
    follower.in_isr = in_isr;
    follower.proposed = follower.proposed && proposal_open_;
  }
  followers_ = std::move(followers);
}

void LeaderState::on_append(Offset log_end, AwakeTime now) {
  for (Follower& follower : followers_) {
    if (follower.end == log_end) follower.caught_up = now;
  }
}

void LeaderState::on_fetch(IsrMember fetched, Offset offset, Offset log_end, AwakeTime now) {
  for (Follower& follower : followers_) {
    if (follower.broker != fetched.broker) continue;
    if (offset >= log_end) {
      follower.caught_up = now;
    } else if (offset >= follower.chased_end) {
      follower.caught_up = std::max(follower.caught_up, follower.chased_since);
    }
    follower.incarnation = fetched.incarnation;
    follower.end = offset;
    follower.chased_end = log_end;
    follower.chased_since = now;
  }
}

void LeaderState::on_start(BrokerId reporter, Offset start) {
  for (Follower& follower : followers_) {
    if (follower.broker == reporter) follower.start = start;
  }
}

void LeaderState::on_read_pending(BrokerId waiting) {
  for (Follower& follower : followers_) follower.awaits_read |= follower.broker == waiting;
}

void LeaderState::on_readable(AwakeTime now) {
  for (Follower& follower : followers_) {
    if (std::exchange(follower.awaits_read, false)) follower.caught_up = now;
  }
}

std::optional<Offset> LeaderState::replicated_up_to(Offset own_end) const {
  if (!meets_min_isr_) return std::nullopt;
  Offset replicated = own_end;
  for (const Follower& follower : followers_) {
    // A proposed member may be electable already, though we have not heard so.
    if (!follower.in_isr && !follower.proposed) continue;
    if (!follower.end) return std::nullopt;
    replicated = std::min(replicated, *follower.end);
  }
  return replicated;
}

bool LeaderState::isr_is_level(Offset log_end) const {
  return std::all_of(followers_.begin(), followers_.end(),
                     [&](const Follower& it) { return !it.in_isr || it.end == log_end; });
}

std::optional<Offset> LeaderState::end_of(BrokerId follower) const {
  const auto found = std::ranges::find(followers_, follower, &Follower::broker);
  return found == followers_.end() ? std::nullopt : found->end;
}

Offset LeaderState::low_watermark(Offset own_start) const {
  Offset lowest = own_start;
  for (const Follower& follower : followers_) {
    if (follower.in_isr || follower.proposed) lowest = std::min(lowest, follower.start);
  }
  return lowest;
}

bool LeaderState::propose_joins(const Metadata& metadata, std::optional<BrokerId> fetched,
                                Offset high_watermark, Offset log_end) {
  const auto may_join = [&](const Follower& follower) {
    if (follower.in_isr || !follower.end) return false;
    const Offset needed =
        follower.broker == fetched ? std::max(high_watermark, epoch_start_) : log_end;
    if (*follower.end < needed) return false;
    const BrokerRecord* broker = metadata.broker(follower.broker);
    return broker != nullptr && broker->can_follow() && broker->incarnation == follower.incarnation;
  };
  if (proposal_open_ || std::none_of(followers_.begin(), followers_.end(), may_join)) return false;
  for (Follower& follower : followers_) follower.proposed = follower.in_isr || may_join(follower);
  open_proposal();
  return true;
}

bool LeaderState::propose_drops(Offset log_end, AwakeTime now, Duration longest_lag) {
  const auto lags = [&](const Follower& follower) {
    return follower.in_isr && !follower.awaits_read && follower.end != log_end &&
           now - follower.caught_up > longest_lag;
  };
  if (proposal_open_ || std::none_of(followers_.begin(), followers_.end(), lags)) return false;
  for (Follower& follower : followers_) follower.proposed = follower.in_isr && !lags(follower);
  open_proposal();
  return true;
}

void LeaderState::open_proposal() {
  proposal_open_ = true;
  for (Follower& follower : followers_) follower.proposed_as = follower.incarnation;
}

std::optional<IsrProposal> LeaderState::proposal(const PartitionKey& key) const {
  if (!proposal_open_) return std::nullopt;
  IsrProposal proposal{key, version_, {{leader_}}};
  for (const Follower& follower : followers_) {
    if (follower.proposed) proposal.isr.push_back({follower.broker, follower.proposed_as});
  }
  return proposal;
}

}  // namespace regent
