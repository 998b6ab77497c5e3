#include "cluster/groups/group.h"

#include <algorithm>

#include "cluster/wire/reader.h"

namespace regent {

using wire::KafkaError;

const Bytes* Group::Member::metadata_for(std::string_view protocol) const {
  for (const auto& [name, metadata] : protocols) {
    if (name == protocol) return &metadata;
  }
  return nullptr;
}

std::int64_t Group::Member::memory_bytes() const {
  std::int64_t bytes =
      bytes_per_member + std::ssize(client_id) + (instance_id ? std::ssize(*instance_id) : 0);
  for (const auto& [name, metadata] : protocols) bytes += std::ssize(name) + std::ssize(metadata);
  return bytes;
}

void Group::restore(const StoredGroup& stored, Time now) {
  *this = {};
  state_ = stored.members.empty() ? State::empty : State::stable;
  generation_ = stored.generation;
  protocol_type_ = stored.protocol_type;
  protocol_ = stored.protocol;
  leader_ = stored.leader;
  for (const StoredGroup::Member& member : stored.members) {
    members_[member.id] = {.instance_id = member.instance_id,
                           .client_id = member.client_id,
                           .client_host = member.client_host,
                           .rebalance_timeout = Duration{member.rebalance_timeout_ms},
                           .session_timeout = Duration{member.session_timeout_ms},
                           .protocols = {{protocol_.value_or(""), Bytes(member.subscription)}},
                           .assignment = Bytes(member.assignment),
                           .heard = now};
  }
}

std::optional<StoredGroup> Group::take_unstored() {
  if (!std::exchange(unstored_, false)) return std::nullopt;
  ++stores_running_;
  StoredGroup stored{protocol_type_, generation_, protocol_, leader_};
  for (const auto& [id, member] : members_) {
    const Bytes* subscription = member.metadata_for(protocol_.value_or(""));
    stored.members.push_back({id, member.instance_id, member.client_id, member.client_host,
                              static_cast<std::int32_t>(member.rebalance_timeout.count()),
                              static_cast<std::int32_t>(member.session_timeout.count()),
                              subscription != nullptr ? ByteView(*subscription) : ByteView(),
                              member.assignment});
  }
  return stored;
}

void Group::on_stored(std::int32_t generation, KafkaError error, Time now) {
  stores_running_ = std::max(stores_running_ - 1, 0);
  // Of several writes in flight, only the last has everything that the waiting members depend on.
  if (generation != generation_ || (error == KafkaError::none && stores_running_ > 0)) return;
  const bool completing = state_ == State::completing_rebalance && assigned_;
  if (!completing && state_ != State::stable) return;
  if (error != KafkaError::none) {
    abandon(error);
    return begin_rebalance(now);
  }
  state_ = State::stable;
  for (auto& [id, member] : members_) {
    answer_sync(member, error, now);
    if (const auto deferred = std::exchange(member.deferred_answer, std::nullopt)) {
      wire::JoinGroupResponse answer = *deferred;
      if (answer.skip_assignment) answer.members = join_answer(id).members;
      member.heard = now;
      std::exchange(member.joining, {})(answer);
    }
  }
}

Group::Members::iterator Group::find_instance(const std::optional<std::string>& instance_id) {
  if (!instance_id) return members_.end();
  return std::find_if(members_.begin(), members_.end(),
                      [&](const auto& entry) { return entry.second.instance_id == instance_id; });
}

KafkaError Group::check_member(const MemberClaim& claim) {
  if (claim.instance_id) {
    const auto holder = find_instance(claim.instance_id);
    if (holder == members_.end()) return KafkaError::unknown_member_id;
    if (holder->first != claim.id) return KafkaError::fenced_instance_id;
  }
  return members_.contains(claim.id) ? KafkaError::none : KafkaError::unknown_member_id;
}

KafkaError Group::check_generation(const MemberClaim& claim, Time now) {
  if (const KafkaError error = check_member(claim); error != KafkaError::none) return error;
  if (claim.generation != generation_) return KafkaError::illegal_generation;
  members_.at(claim.id).heard = now;
  return KafkaError::none;
}

void Group::answer_sync(Member& member, KafkaError error, Time now) const {
  if (!member.syncing) return;
  member.heard = now;
  const SyncReply reply = std::exchange(member.syncing, {});
  if (error != KafkaError::none) return reply({.error = error});
  reply({.protocol_type = protocol_type_, .protocol = protocol_, .assignment = member.assignment});
}

void Group::sync(const wire::SyncGroupRequest& request, Time now, SyncReply reply,
                 std::int64_t spare_bytes) {
  KafkaError error =
      check_generation({request.member_id, request.instance_id, request.generation}, now);
  if (error == KafkaError::none &&
      (request.protocol_type.value_or(protocol_type_) != protocol_type_ ||
       (request.protocol && request.protocol != protocol_))) {
    error = KafkaError::inconsistent_group_protocol;
  }
  if (error == KafkaError::none && state_ == State::preparing_rebalance) {
    error = KafkaError::rebalance_in_progress;
  }
  if (error == KafkaError::none && request.member_id == leader_ && !assigned_ &&
      state_ == State::completing_rebalance) {
    std::int64_t bytes = 0;
    for (const auto& [id, assignment] : request.assignments) bytes += std::ssize(assignment);
    // Even at the broker's memory limit, allow assignments as large as the members themselves.
    if (!may_grow_by(bytes, std::max(spare_bytes, memory_bytes()))) {
      error = KafkaError::group_max_size_reached;
    }
  }
  if (error != KafkaError::none) return reply({.error = error});

  Member& member = members_.at(request.member_id);
  answer_sync(member, KafkaError::rebalance_in_progress, now);
  member.syncing = std::move(reply);
  if (state_ == State::stable) return answer_sync(member, KafkaError::none, now);
  if (request.member_id != leader_ || std::exchange(assigned_, true)) return;
  for (const auto& [id, assignment] : request.assignments) {
    const auto assignee = members_.find(id);
    if (assignee != members_.end()) assignee->second.assignment = assignment;
  }
  unstored_ = true;
}

KafkaError Group::heartbeat(const MemberClaim& claim, Time now) {
  const KafkaError error = check_generation(claim, now);
  const bool must_rejoin = error == KafkaError::none && state_ == State::preparing_rebalance;
  return must_rejoin ? KafkaError::rebalance_in_progress : error;
}

KafkaError Group::check_commit(const MemberClaim& claim, Time now) {
  // A client that assigns its own partitions, or a tool, may commit only while nobody else does.
  if (claim.generation < 0 && state_ == State::empty) return KafkaError::none;
  const KafkaError error = check_generation(claim, now);
  const bool unassigned = error == KafkaError::none && state_ == State::completing_rebalance;
  return unassigned ? KafkaError::rebalance_in_progress : error;
}

KafkaError Group::leave(const MemberClaim& claim, Time now) {
  if (promised_.erase(claim.id) > 0) {
    try_to_complete_join(now);
    return KafkaError::none;
  }
  // An administrator removes a static member by its instance id alone.
  const auto member = claim.id.empty() ? find_instance(claim.instance_id) : members_.find(claim.id);
  const KafkaError error =
      claim.id.empty() && member != members_.end() ? KafkaError::none : check_member(claim);
  if (error != KafkaError::none) return error;
  remove_member(member, KafkaError::unknown_member_id, now);
  begin_rebalance(now);
  try_to_complete_join(now);
  return KafkaError::none;
}

void Group::remove_member(Members::iterator member, KafkaError told, Time now) {
  if (member->second.joining) member->second.joining({.error = told, .member_id = member->first});
  answer_sync(member->second, told, now);
  members_.erase(member);
}

void Group::tick(Time now) {
  std::erase_if(promised_, [&](const auto& promise) { return promise.second < now; });
  const bool sync_overdue = state_ == State::completing_rebalance && !assigned_ && now >= deadline_;
  bool removed = false;
  for (auto entry = members_.begin(); entry != members_.end();) {
    const Member& member = entry->second;
    const bool gone = !member.joining && !member.syncing &&
                      (sync_overdue || now - member.heard > member.session_timeout);
    entry = gone ? members_.erase(entry) : std::next(entry);
    removed = removed || gone;
  }
  if (removed) begin_rebalance(now);
  try_to_complete_join(now);
}

void Group::abandon(KafkaError error) {
  for (auto& [id, member] : members_) {
    member.deferred_answer.reset();
    if (member.joining) std::exchange(member.joining, {})({.error = error, .member_id = id});
    answer_sync(member, error, member.heard);
  }
}

std::string_view Group::state_name() const {
  switch (state_) {
    case State::empty:
      return "Empty";
    case State::preparing_rebalance:
      return "PreparingRebalance";
    case State::completing_rebalance:
      return "CompletingRebalance";
    case State::stable:
      break;
  }
  return "Stable";
}

std::optional<std::set<std::string>> Group::subscribed_topics() const {
  std::set<std::string> subscribed;
  for (const auto& [id, member] : members_) {
    const Bytes* subscription = member.metadata_for(protocol_.value_or(""));
    if (protocol_type_ != "consumer" || subscription == nullptr) return std::nullopt;
    wire::Reader reader(*subscription, 0, false);
    reader.limit_as_request();
    wire::Version version = 0;
    std::vector<std::string> topics;
    reader(version, topics);
    if (!reader.problem().empty()) return std::nullopt;
    subscribed.insert(topics.begin(), topics.end());
  }
  return subscribed;
}

std::int64_t Group::memory_bytes() const {
  std::int64_t bytes = std::ssize(protocol_type_) + std::ssize(promised_) * bytes_per_member;
  for (const auto& [id, member] : members_) {
    bytes += member.memory_bytes() + std::ssize(member.assignment);
  }
  return bytes;
}

bool Group::may_grow_by(std::int64_t bytes, std::int64_t spare_bytes) const {
  return bytes <= 0 || bytes <= std::min(spare_bytes, most_bytes - memory_bytes());
}

wire::DescribeGroupsResponse::Group Group::describe() const {
  const bool stable = state_ == State::stable;
  wire::DescribeGroupsResponse::Group described{.state = std::string(state_name()),
                                                .protocol_type = protocol_type_,
                                                .protocol = stable ? protocol_.value_or("") : ""};
  for (const auto& [id, member] : members_) {
    const Bytes* metadata = stable ? member.metadata_for(described.protocol) : nullptr;
    described.members.push_back({id, member.instance_id, member.client_id, member.client_host});
    auto& added = described.members.back();
    if (metadata != nullptr) added.metadata.assign(metadata->begin(), metadata->end());
    if (stable) added.assignment.assign(member.assignment.begin(), member.assignment.end());
  }
  return described;
}

}  // namespace regent
