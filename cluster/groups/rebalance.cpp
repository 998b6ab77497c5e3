// The joining half of Group: admitting members, and starting a generation.

#include <algorithm>

#include "cluster/groups/group.h"

namespace regent {
namespace {

/// From this version a newcomer is first given an id, so that its retries do not pile up members.
constexpr wire::Version asks_for_id_first = 4;
constexpr wire::Version knows_skip_assignment = 9;

}  // namespace

using wire::KafkaError;

bool Group::all_support(std::string_view protocol) const {
  return std::all_of(members_.begin(), members_.end(), [&](const auto& entry) {
    return entry.second.metadata_for(protocol) != nullptr;
  });
}

bool Group::accepts(const wire::JoinGroupRequest& request) const {
  if (request.protocol_type.empty() || request.protocols.size() > most_protocols) return false;
  if (!members_.empty() && request.protocol_type != protocol_type_) return false;
  return std::any_of(request.protocols.begin(), request.protocols.end(),
                     [&](const auto& protocol) { return all_support(protocol.name); });
}

bool Group::has_room_for(const wire::JoinGroupRequest& request, const PendingJoin& joiner) {
  std::int64_t growth = bytes_per_member + std::ssize(joiner.client_id) +
                        (request.instance_id ? std::ssize(*request.instance_id) : 0);
  for (const auto& [name, metadata] : request.protocols) {
    growth += std::ssize(name) + std::ssize(metadata);
  }
  const auto known = request.member_id.empty() ? find_instance(request.instance_id)
                                               : members_.find(request.member_id);
  if (known != members_.end()) {
    growth -= known->second.memory_bytes();
  } else if (promised_.contains(request.member_id)) {
    growth -= bytes_per_member;
  } else if (!request.member_id.empty()) {
    return true;  // It will be told that it is unknown.
  } else if (members_.size() + promised_.size() >= joiner.most_members) {
    return false;
  }
  return may_grow_by(growth, joiner.spare_bytes);
}

std::string Group::vote_on_protocol() const {
  std::map<std::string_view, std::size_t> votes;
  for (const auto& [name, metadata] : members_.begin()->second.protocols) {
    if (all_support(name)) votes[name] = 0;
  }
  for (const auto& [id, member] : members_) {
    const auto choice = std::find_if(member.protocols.begin(), member.protocols.end(),
                                     [&](const auto& it) { return votes.contains(it.first); });
    if (choice != member.protocols.end()) ++votes[choice->first];
  }
  const auto winner = std::max_element(
      votes.begin(), votes.end(), [](auto& one, auto& other) { return one.second < other.second; });
  REGENT_CHECK(winner != votes.end());
  return std::string(winner->first);
}

void Group::join(const wire::JoinGroupRequest& request, const PendingJoin& joiner, Time now,
                 JoinReply reply) {
  const auto refuse = [&](KafkaError error, const std::string& id) {
    reply({.error = error, .member_id = id});
  };
  if (!accepts(request)) return refuse(KafkaError::inconsistent_group_protocol, request.member_id);
  if (!has_room_for(request, joiner)) {
    return refuse(KafkaError::group_max_size_reached, request.member_id);
  }

  const std::string& id = request.member_id.empty() ? joiner.fresh_member_id : request.member_id;
  if (request.member_id.empty()) {
    if (const auto old = find_instance(request.instance_id); old != members_.end()) {
      return replace_static(old, request, joiner, now, std::move(reply));
    }
    if (!request.instance_id && joiner.version >= asks_for_id_first) {
      promised_[id] = now + Duration{request.session_timeout_ms};
      return refuse(KafkaError::member_id_required, id);
    }
  } else if (request.instance_id || promised_.erase(id) == 0) {
    const KafkaError error = check_member({id, request.instance_id});
    if (error != KafkaError::none) return refuse(error, id);
  }

  const bool newcomer = !members_.contains(id);
  const bool was_empty = state_ == State::empty;
  const bool changed = enrol(id, request, joiner, now, std::move(reply));
  // A stable group's leader rejoins when it wants to assign anew; anyone else has lost a reply.
  const bool repeat = !changed && (state_ == State::completing_rebalance ||
                                   (state_ == State::stable && id != leader_));
  if (repeat) return std::exchange(members_.at(id).joining, {})(join_answer(id));
  begin_rebalance(now);
  if (was_empty || (newcomer && gather_until_)) {
    gather_until_ = std::min(now + joiner.initial_delay, deadline_);
  }
  try_to_complete_join(now);
}

bool Group::enrol(const std::string& id, const wire::JoinGroupRequest& request,
                  const PendingJoin& joiner, Time now, JoinReply reply) {
  protocol_type_ = request.protocol_type;
  Member& member = members_[id];
  if (member.joining) member.joining({.error = KafkaError::rebalance_in_progress, .member_id = id});
  member.joining = std::move(reply);
  member.deferred_answer.reset();
  if (request.instance_id) member.instance_id = request.instance_id;
  member.client_id = joiner.client_id;
  member.client_host = joiner.client_host;
  member.session_timeout = Duration{request.session_timeout_ms};
  member.rebalance_timeout = request.rebalance_timeout_ms < 0
                                 ? member.session_timeout
                                 : Duration{request.rebalance_timeout_ms};
  member.heard = now;
  Protocols protocols;
  for (const auto& [name, metadata] : request.protocols) protocols.emplace_back(name, metadata);
  const bool changed = protocols != member.protocols;
  member.protocols = std::move(protocols);
  return changed;
}

void Group::replace_static(Members::iterator old, const wire::JoinGroupRequest& request,
                           const PendingJoin& joiner, Time now, JoinReply reply) {
  const std::string& id = joiner.fresh_member_id;
  const std::string old_id = old->first;
  members_[id].assignment = old->second.assignment;
  remove_member(old, KafkaError::fenced_instance_id, now);
  if (leader_ == old_id) leader_ = id;
  enrol(id, request, joiner, now, std::move(reply));
  if (state_ != State::stable || vote_on_protocol() != protocol_) {
    begin_rebalance(now);
    return try_to_complete_join(now);
  }
  // It keeps its partitions, and nobody else is disturbed. A leader must not assign again.
  wire::JoinGroupResponse answer = join_answer(id);
  answer.members.clear();
  if (leader_ == id) {
    answer.skip_assignment = joiner.version >= knows_skip_assignment;
    if (!answer.skip_assignment) answer.leader = old_id;
  }
  members_.at(id).deferred_answer = std::move(answer);
  unstored_ = true;
}

wire::JoinGroupResponse Group::join_answer(const std::string& id) const {
  wire::JoinGroupResponse answer{.generation = generation_,
                                 .protocol_type = protocol_type_,
                                 .protocol = protocol_,
                                 .leader = leader_.value_or(""),
                                 .member_id = id};
  if (id != leader_) return answer;
  for (const auto& [other, member] : members_) {
    const Bytes* metadata = member.metadata_for(protocol_.value_or(""));
    answer.members.push_back(
        {other, member.instance_id, metadata != nullptr ? ByteView(*metadata) : ByteView()});
  }
  return answer;
}

Duration Group::rebalance_timeout() const {
  Duration longest{};
  for (const auto& [id, member] : members_) longest = std::max(longest, member.rebalance_timeout);
  return longest;
}

void Group::begin_rebalance(Time now) {
  if (state_ == State::preparing_rebalance) return;
  state_ = State::preparing_rebalance;
  deadline_ = now + rebalance_timeout();
  for (auto& [id, member] : members_) {
    member.deferred_answer.reset();
    answer_sync(member, KafkaError::rebalance_in_progress, now);
  }
}

void Group::try_to_complete_join(Time now) {
  if (state_ != State::preparing_rebalance) return;
  const auto has_joined = [](const auto& entry) { return static_cast<bool>(entry.second.joining); };
  const bool all_joined =
      promised_.empty() && std::all_of(members_.begin(), members_.end(), has_joined);
  const bool gathering = !members_.empty() && gather_until_ && now < *gather_until_;
  if (now < deadline_ && (gathering || !all_joined)) return;

  // A static member keeps its place until its session ends.
  std::erase_if(members_,
                [&](const auto& entry) { return !has_joined(entry) && !entry.second.instance_id; });
  const auto first_joined = std::find_if(members_.begin(), members_.end(), has_joined);
  if (!members_.empty() && first_joined == members_.end()) return;

  ++generation_;
  gather_until_.reset();
  assigned_ = false;
  if (members_.empty()) {
    state_ = State::empty;
    protocol_.reset();
    leader_.reset();
    unstored_ = true;
    return;
  }
  state_ = State::completing_rebalance;
  deadline_ = now + rebalance_timeout();
  protocol_ = vote_on_protocol();
  const auto leader = leader_ ? members_.find(*leader_) : members_.end();
  if (leader == members_.end() || !has_joined(*leader)) leader_ = first_joined->first;
  for (auto& [id, member] : members_) {
    member.assignment.clear();
    if (!member.joining) continue;
    member.heard = now;
    std::exchange(member.joining, {})(join_answer(id));
  }
}

}  // namespace regent
