#include "cluster/quorum/quorum_view.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent::quorum {

QuorumView::QuorumView(std::vector<VoterAddress> configured, FoundingOffer offer,
                       const RaftReplica& replica, PeerConnections& peers)
    : configured_(std::move(configured)),
      offer_(std::move(offer)),
      replica_(replica),
      peers_(peers) {}

bool QuorumView::is_foreign(const PeerState& state) const {
  return !state.quorum.is_zero() && !quorum_.is_zero() && state.quorum != quorum_;
}

const PeerState* QuorumView::state_of(const VoterAddress& voter) const {
  if (voter.broker == own_.broker) return &own_;
  const PeerState* heard = peers_.state(voter.endpoint);
  return heard != nullptr && heard->broker == voter.broker && !is_foreign(*heard) ? heard : nullptr;
}

std::vector<const PeerState*> QuorumView::all_states() const {
  std::vector<const PeerState*> all{&own_};
  for (const auto& [endpoint, heard] : peers_.states()) {
    if (!quorum_.is_zero() && heard->quorum == quorum_) all.push_back(heard);
  }
  return all;
}

void QuorumView::refresh() {
  own_ = replica_.state();
  if (own_.quorum.is_zero()) {
    own_.offer = offer_;
  } else {
    quorum_ = own_.quorum;
  }
  find_leader_and_members();

  const PeerState* leading = leader_ ? state_of(leader_->address) : nullptr;
  status_ = leading != nullptr && leading->status ? *leading->status : observe();
  if (own_.role == Role::leader) own_.status = status_;

  const auto want = [this](const VoterAddress& voter) {
    if (voter.broker != own_.broker) peers_.want(voter.endpoint);
  };
  for (const Member& member : members_) want(member.address);
  for (const Member& member : own_.members) want(member.address);
  if (!leader_) std::ranges::for_each(configured_, want);
}

void QuorumView::find_leader_and_members() {
  leader_.reset();
  const auto take_members = [this](const PeerState& from) {
    members_ = from.members;
    members_as_of_ = from.log;
  };
  const auto consider = [&](const Endpoint& endpoint, const PeerState& heard) {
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
  for (const auto& [endpoint, heard] : peers_.states()) {
    if (heard->broker != own_.broker) consider(endpoint, *heard);
  }
}

VoterStatus QuorumView::observe(const Member& member) const {
  VoterStatus voter{member.address.broker, member.address.endpoint};
  const PeerState* heard = state_of(member.address);
  if (heard == nullptr) {
    voter.state = VoterState::unreachable;
    voter.silent_ms = peers_.silence(voter.endpoint);
    if (peers_.state(voter.endpoint) != nullptr) {
      voter.problem = "another broker, or a member of another quorum, answers at its address";
    }
  } else if (is_founded() && heard->member != member.id) {
    voter.state = VoterState::wiped;
  } else if (!heard->problem.empty()) {
    voter.state = VoterState::disk_failing;
    voter.problem = heard->problem;
  }
  if (!member.votes) voter.state = VoterState::joining;
  const Index matched = replica_.consensus().matched(member.id);
  if (matched > 0 && voter.state != VoterState::wiped) voter.lag = own_.log.index - matched;
  return voter;
}

QuorumStatus QuorumView::observe() const {
  QuorumStatus status{.term = status_.term, .committed = status_.committed};
  if (leader_) status.leader = leader_->address.broker;
  for (const Member& member : members_) {
    const PeerState* heard = state_of(member.address);
    if (heard == nullptr) continue;
    status.term = std::max(status.term, heard->term);
    status.committed = std::max(status.committed, heard->applied);
  }
  // While a wiped voter is readmitted it is a member twice. The voting one is shown.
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

Duration QuorumView::majority_silence() const {
  std::vector<Duration> silences;
  for (const Member& member : members_) {
    if (!member.votes) continue;
    silences.push_back(member.id == own_.member ? 0ms : peers_.silence(member.address.endpoint));
  }
  std::ranges::sort(silences);
  return silences.empty() ? 0ms : silences[silences.size() / 2];
}

Result<QuorumView::Founding> QuorumView::plan_founding() const {
  BrokerList ids;
  std::vector<std::string> silent;
  for (const VoterAddress& voter : configured_) {
    ids.push_back(voter.broker);
    if (state_of(voter) != nullptr) continue;
    silent.push_back(fmt::format("{} at {}", voter.broker, to_string(voter.endpoint)));
  }
  if (!silent.empty()) {
    return fail(ErrorCode::store_unavailable,
                "no voter that holds the metadata answers, and founding a new quorum takes every "
                "voter; waiting for {} {}",
                silent.size() == 1 ? "broker" : "brokers", join(silent, ", "));
  }

  Founding founding{ids.front()};
  const PeerState* imported = nullptr;
  const PeerState* used = nullptr;
  for (const VoterAddress& voter : configured_) {
    const PeerState& heard = *state_of(voter);
    const FoundingOffer& offer = heard.offer;
    if (!heard.quorum.is_zero()) {
      return fail(ErrorCode::store_unavailable, "broker {} has the metadata", voter.broker);
    }
    if (offer.voters != ids) {
      return fail(ErrorCode::store_unavailable,
                  "controller.quorum.voters names brokers {} here but {} on broker {}; a quorum is "
                  "founded only when they agree",
                  to_string(ids), to_string(offer.voters), voter.broker);
    }
    if (offer.import && imported != nullptr && offer.import != imported->offer.import) {
      return fail(ErrorCode::store_unavailable,
                  "different metadata was imported on brokers {} and {}; stop one and remove its "
                  "regent-quorum folder",
                  imported->broker, voter.broker);
    }
    if (offer.import && imported == nullptr) imported = &heard;
    if (!offer.cluster_id.empty()) used = &heard;
    founding.voters.push_back({heard.member, voter, true});
  }
  if (used != nullptr && imported == nullptr) {
    return fail(ErrorCode::store_unavailable,
                "the logs of broker {} belong to cluster {}, but no voter holds its metadata; stop "
                "the brokers and run `regent metadata import`",
                used->broker, printable(used->offer.cluster_id));
  }
  if (imported != nullptr) founding.founder = imported->broker;
  return founding;
}

}  // namespace regent::quorum
