#include "cluster/quorum/outlook.h"

#include <algorithm>

namespace regent::quorum {

Outlook::Outlook(std::vector<VoterAddress> configured, FoundingOffer offer,
                 const Participant& participant, Links& links)
    : configured_(std::move(configured)),
      offer_(std::move(offer)),
      participant_(participant),
      links_(links) {}

bool Outlook::is_foreign(const Presence& presence) const {
  return !presence.quorum.is_zero() && !quorum_.is_zero() && presence.quorum != quorum_;
}

const Presence* Outlook::presence_of(const VoterAddress& voter) const {
  if (voter.broker == own_.broker) return &own_;
  const Presence* heard = links_.presence(voter.endpoint);
  return heard != nullptr && heard->broker == voter.broker && !is_foreign(*heard) ? heard : nullptr;
}

std::vector<const Presence*> Outlook::all_presences() const {
  std::vector<const Presence*> all{&own_};
  for (const auto& [endpoint, heard] : links_.presences()) {
    if (!quorum_.is_zero() && heard->quorum == quorum_) all.push_back(heard);
  }
  return all;
}

void Outlook::refresh() {
  own_ = participant_.presence();
  if (own_.quorum.is_zero()) {
    own_.offer = offer_;
  } else {
    quorum_ = own_.quorum;
  }
  find_leader_and_members();

  const Presence* leading = leader_ ? presence_of(leader_->address) : nullptr;
  status_ = leading != nullptr && leading->status ? *leading->status : observe();
  if (own_.role == Role::leader) own_.status = status_;

  const auto want = [this](const VoterAddress& voter) {
    if (voter.broker != own_.broker) links_.want(voter.endpoint);
  };
  for (const Member& member : members_) want(member.address);
  for (const Member& member : own_.members) want(member.address);
  if (!leader_) std::ranges::for_each(configured_, want);
}

void Outlook::find_leader_and_members() {
  leader_.reset();
  const auto take_members = [this](const Presence& from) {
    members_ = from.members;
    members_as_of_ = from.log;
  };
  const auto consider = [&](const Endpoint& endpoint, const Presence& heard) {
    if (heard.quorum.is_zero() || is_foreign(heard)) return;
    if (heard.role == Role::leader && (!leader_ || heard.term > leader_->term)) {
      quorum_ = heard.quorum;
      leader_ = {{heard.broker, endpoint}, heard.term, heard.serving, heard.latency};
      take_members(heard);
    } else if (!leader_ && heard.log > members_as_of_) {
      take_members(heard);
    }
  };
  consider({}, own_);
  if (own_.role == Role::leader) return;
  for (const auto& [endpoint, heard] : links_.presences()) {
    if (heard->broker != own_.broker) consider(endpoint, *heard);
  }
}

VoterStatus Outlook::observe(const Member& member) const {
  VoterStatus voter{member.address.broker, member.address.endpoint};
  const Presence* heard = presence_of(member.address);
  if (heard == nullptr) {
    voter.state = VoterState::unreachable;
    voter.silent_ms = links_.silence(voter.endpoint);
    if (links_.presence(voter.endpoint) != nullptr) {
      voter.problem = "another broker, or a member of another quorum, answers at its address";
    }
  } else if (is_founded() && heard->member != member.id) {
    voter.state = VoterState::wiped;
  } else if (!heard->problem.empty()) {
    voter.state = VoterState::disk_failing;
    voter.problem = heard->problem;
  }
  if (!member.votes) voter.state = VoterState::joining;
  const Index matched = participant_.consensus().matched(member.id);
  if (matched > 0 && voter.state != VoterState::wiped) voter.lag = own_.log.index - matched;
  return voter;
}

QuorumStatus Outlook::observe() const {
  QuorumStatus status{.term = status_.term, .committed = status_.committed};
  if (leader_) status.leader = leader_->address.broker;
  for (const Member& member : members_) {
    const Presence* heard = presence_of(member.address);
    if (heard == nullptr) continue;
    status.term = std::max(status.term, heard->term);
    status.committed = std::max(status.committed, heard->applied);
  }
  // While a wiped voter is readmitted it is a member twice. The one that counts is shown.
  std::map<BrokerId, Member> shown;
  for (const Member& member : members_) {
    if (member.votes || !shown.contains(member.address.broker))
      shown[member.address.broker] = member;
  }
  if (!is_founded()) {
    for (const VoterAddress& voter : configured_) shown[voter.broker] = {{}, voter, true};
  }
  for (const auto& [broker, member] : shown) status.voters.push_back(observe(member));
  return status;
}

Duration Outlook::majority_silence() const {
  std::vector<Duration> silences;
  for (const Member& member : members_) {
    if (!member.votes) continue;
    silences.push_back(member.id == own_.member ? 0ms : links_.silence(member.address.endpoint));
  }
  std::ranges::sort(silences);
  return silences.empty() ? 0ms : silences[silences.size() / 2];
}

}  // namespace regent::quorum
