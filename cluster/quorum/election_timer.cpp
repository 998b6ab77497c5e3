#include "cluster/quorum/election_timer.h"

#include <algorithm>

namespace regent::quorum {
namespace {

/// Gives the other voters time to notice that the leader is gone, so that they grant their votes.
constexpr Duration first_turn = 5ms;
/// Long enough for an election, so that two voters seldom split the votes.
constexpr Duration turn_length = 50ms;
constexpr Duration first_backoff = 150ms;

}  // namespace

ElectionTimer::ElectionTimer(EventLoop& loop, RaftReplica& replica, const QuorumView& view,
                             Duration election_timeout)
    : loop_(loop), replica_(replica), view_(view), election_timeout_(election_timeout) {}

const Member* ElectionTimer::followed_member() const {
  const PeerState& own = view_.own();
  const auto found = std::ranges::find(own.members, replica_.consensus().leader(), &Member::id);
  return found != own.members.end() && found->id != own.member ? &*found : nullptr;
}

void ElectionTimer::on_gone(const Endpoint& endpoint) {
  const Member* leader = followed_member();
  if (leader == nullptr || leader->address.endpoint != endpoint) return;
  replica_.with_consensus([](Consensus& consensus) { consensus.forget_leader(); });
}

void ElectionTimer::forget_deposed_leader() {
  const Member* leader = followed_member();
  const PeerState* heard = leader != nullptr ? view_.state_of(leader->address) : nullptr;
  if (heard == nullptr) return;
  // The leader entered this term as a candidate, so as a follower it has restarted or stepped down.
  const bool deposed = heard->role == Role::follower && heard->term >= view_.own().term;
  if (deposed || heard->member != leader->id) {
    replica_.with_consensus([](Consensus& consensus) { consensus.forget_leader(); });
  }
}

void ElectionTimer::review() {
  forget_deposed_leader();
  advance_handover();
  const bool led = view_.leader() || replica_.consensus().leader() != MemberId{};
  const Term term = view_.own().term;
  const bool new_term = std::exchange(term_, term) != term;
  if (led || view_.own().members.empty() || view_.status().spare() < 0) {
    candidacy_.reset();
    backoff_ = 0ms;
  } else if (candidacy_ == nullptr || new_term) {
    // A new term means that an election is under way, so wait for its result.
    if (new_term) backoff_ = std::max(backoff_, first_backoff);
    schedule_candidacy();
  }
}

void ElectionTimer::schedule_candidacy() {
  const auto ahead = std::ranges::count_if(eligible_voters(), [&](const Member& voter) {
    return voter.address.broker < view_.own().broker;
  });
  candidacy_ = loop_.after(first_turn + backoff_ + ahead * turn_length, [this] {
    if (!replica_.retired && !replica_.is_writing()) {
      replica_.with_consensus([](Consensus& consensus) { consensus.campaign(); });
    }
    backoff_ = std::min(std::max(2 * backoff_, first_backoff), election_timeout_);
    schedule_candidacy();
  });
}

std::vector<Member> ElectionTimer::eligible_voters() const {
  std::vector<Member> able = view_.own().members;
  std::erase_if(able, [&](const Member& member) {
    const PeerState* heard = view_.state_of(member.address);
    return !member.votes || member.id == replica_.id() || heard == nullptr ||
           heard->member != member.id || heard->retired || !heard->problem.empty();
  });
  return able;
}

void ElectionTimer::hand_over(Task done) {
  if (replica_.consensus().role() != Role::leader) return done();
  awaiting_handover_.push_back(std::move(done));
  if (std::exchange(replica_.handing_over, true)) return;
  successor_asked_ = false;
  handover_deadline_ = loop_.after(election_timeout_, [this] { end_handover(); });
  advance_handover();
}

void ElectionTimer::advance_handover() {
  if (!replica_.handing_over) return;
  const std::vector<Member> able = eligible_voters();
  const auto& leader = view_.leader();
  const bool succeeded = leader && leader->address.broker != view_.own().broker;
  if (succeeded || able.empty()) return end_handover();
  for (const Member& voter : able) {
    const bool ready = replica_.consensus().matched(voter.id) == replica_.log().last_index();
    if (!ready || std::exchange(successor_asked_, true)) continue;
    replica_.with_consensus([&](Consensus& consensus) { consensus.transfer_leadership(voter.id); });
  }
}

void ElectionTimer::end_handover() {
  replica_.handing_over = false;
  handover_deadline_.reset();
  for (const Task& done : std::exchange(awaiting_handover_, {})) done();
}

}  // namespace regent::quorum
