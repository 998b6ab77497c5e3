#include "cluster/quorum/membership_manager.h"

#include <algorithm>

#include "cluster/base/logging.h"

namespace regent::quorum {
namespace {

BrokerId broker_of(const Member& member) { return member.address.broker; }

}  // namespace

MembershipManager::MembershipManager(EventLoop& loop, RaftReplica& replica, const QuorumView& view,
                                     PeerConnections& peers)
    : loop_(loop), replica_(replica), view_(view), peers_(peers) {}

void MembershipManager::add(const VoterAddress& voter, Callback<Status> done) {
  peers_.want(voter.endpoint);
  begin_change({true, voter, std::move(done)});
}

void MembershipManager::remove(BrokerId broker, Callback<Status> done) {
  begin_change({false, {broker}, std::move(done)});
}

void MembershipManager::begin_change(VoterChange change) {
  if (change_) {
    return change.done(fail(ErrorCode::store_unavailable,
                            "Nothing was changed: another change of voters is under way."));
  }
  change_ = std::move(change);
  change_->deadline = loop_.after(MetadataStore::operation_deadline, [this] {
    const VoterAddress& voter = change_->voter;
    const bool silent = change_->adds && view_.state_of(voter) == nullptr;
    fail_change(silent ? fmt::format("broker {} does not answer at {} as a part of this quorum",
                                     voter.broker, to_string(voter.endpoint))
                       : "the quorum did not confirm it in time");
  });
  review();
}

void MembershipManager::review() {
  const Consensus& consensus = replica_.consensus();
  if (change_ && consensus.role() != Role::leader) {
    return fail_change(fmt::format("broker {} no longer leads the quorum", view_.own().broker));
  }
  if (replica_.handing_over || !consensus.can_change_members()) return;
  if (change_) advance_change(std::vector(consensus.members()));
  if (consensus.can_change_members()) admit_joining(std::vector(consensus.members()));
}

void MembershipManager::advance_change(const std::vector<Member>& members) {
  const VoterAddress voter = change_->voter;
  const auto member = std::ranges::find(members, voter.broker, broker_of);
  if ((member != members.end()) == change_->adds) return finish_change({});
  if (!change_->adds) {
    if (!remove_member(*member, members)) {
      return finish_change(
          fail(ErrorCode::unsafe, "The quorum cannot spare broker {}.", voter.broker));
    }
    change_->begun = true;
  } else if (const PeerState* heard = view_.state_of(voter)) {
    // A copy of a voter's disk would be that voter to Raft, and could vote twice in its name.
    if (std::ranges::count(members, heard->member, &Member::id) > 0) {
      return finish_change(
          fail(ErrorCode::unsafe, "Broker {} has a copy of a voter's journal.", voter.broker));
    }
    change_->begun = true;
    replica_.with_consensus([&](Consensus& consensus) { consensus.add({heard->member, voter}); });
  }
}

void MembershipManager::admit_joining(const std::vector<Member>& members) {
  for (const Member& member : members) {
    const PeerState* heard = view_.state_of(member.address);
    if (heard == nullptr || !heard->problem.empty()) continue;
    if (heard->member == member.id) {
      const bool alone = std::ranges::count(members, broker_of(member), broker_of) == 1;
      if (member.votes || !alone) continue;
      return replica_.with_consensus([&](Consensus& consensus) { consensus.promote(member.id); });
    }
    // The new id is added before the old is removed, so that a new leader still finds the broker.
    if (std::ranges::count(members, heard->member, &Member::id) == 0) {
      log_warning("voter {} is back with an empty journal; readmitting it", broker_of(member));
      return replica_.with_consensus(
          [&](Consensus& consensus) { consensus.add({heard->member, member.address}); });
    }
    if (remove_member(member, members)) return;
  }
}

bool MembershipManager::remove_member(const Member& member, const std::vector<Member>& members) {
  const bool among_last_two = member.votes && std::ranges::count_if(members, &Member::votes) <= 2;
  if (among_last_two || member.id == replica_.id()) return false;
  replica_.with_consensus([&](Consensus& consensus) { consensus.remove(member.id); });
  return true;
}

void MembershipManager::fail_change(std::string_view why) {
  finish_change(change_->begun
                    ? fail(ErrorCode::outcome_unknown, "The voters may or may not change: {}.", why)
                    : fail(ErrorCode::store_unavailable, "Nothing was changed: {}.", why));
}

void MembershipManager::finish_change(const Status& status) {
  const Callback<Status> done = std::move(change_->done);
  change_.reset();
  done(status);
}

}  // namespace regent::quorum
