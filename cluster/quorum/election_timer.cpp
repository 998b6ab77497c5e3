#include "cluster/quorum/election_timer.h"

#include <algorithm>

namespace regent::quorum {
namespace {

/// Lets the other voters see the same refusal first.
constexpr Duration first_turn = 5ms;
/// Long enough for an election, so that two voters seldom split the votes.
constexpr Duration turn_length = 50ms;
constexpr Duration first_backoff = 150ms;

}  // namespace

ElectionTimer::ElectionTimer(EventLoop& loop, Participant& participant, const Outlook& outlook,
                             Duration election_timeout)
    : loop_(loop),
      participant_(participant),
      outlook_(outlook),
      election_timeout_(election_timeout) {}

const Member* ElectionTimer::followed_member() const {
  const Presence& own = outlook_.own();
  const auto found = std::ranges::find(own.members, participant_.consensus().leader(), &Member::id);
  return found != own.members.end() && found->id != own.member ? &*found : nullptr;
}

void ElectionTimer::on_refused(const Endpoint& endpoint) {
  const Member* leader = followed_member();
  if (leader == nullptr || leader->address.endpoint != endpoint) return;
  participant_.act([](Consensus& consensus) { consensus.forget_leader(); });
}

void ElectionTimer::weigh_presences() {
  const Member* leader = followed_member();
  const Presence* heard = leader != nullptr ? outlook_.presence_of(leader->address) : nullptr;
  if (heard == nullptr) return;
  // It was a candidate on entering this term, so as a follower it has restarted or stepped down.
  const bool deposed = heard->role == Role::follower && heard->term >= outlook_.own().term;
  if (deposed || heard->member != leader->id) {
    participant_.act([](Consensus& consensus) { consensus.forget_leader(); });
  }
}

void ElectionTimer::review() {
  weigh_presences();
  advance_handover();
  const bool led = outlook_.leader() || participant_.consensus().leader() != MemberId{};
  const Term term = outlook_.own().term;
  const bool new_term = std::exchange(term_, term) != term;
  if (led || outlook_.own().members.empty() || outlook_.status().spare() < 0) {
    candidacy_.reset();
    backoff_ = 0ms;
  } else if (candidacy_ == nullptr || new_term) {
    // An election is under way in a new term, and gets its time.
    if (new_term) backoff_ = std::max(backoff_, first_backoff);
    schedule_candidacy();
  }
}

void ElectionTimer::schedule_candidacy() {
  const auto ahead = std::ranges::count_if(
      rivals(), [&](const Member& rival) { return rival.address.broker < outlook_.own().broker; });
  candidacy_ = loop_.after(first_turn + backoff_ + ahead * turn_length, [this] {
    if (!participant_.retired && !participant_.is_writing()) {
      participant_.act([](Consensus& consensus) { consensus.campaign(); });
    }
    backoff_ = std::min(std::max(2 * backoff_, first_backoff), election_timeout_);
    schedule_candidacy();
  });
}

std::vector<Member> ElectionTimer::rivals() const {
  std::vector<Member> able = outlook_.own().members;
  std::erase_if(able, [&](const Member& member) {
    const Presence* heard = outlook_.presence_of(member.address);
    return !member.votes || member.id == participant_.id() || heard == nullptr ||
           heard->member != member.id || heard->retired || !heard->problem.empty();
  });
  return able;
}

void ElectionTimer::hand_over(Task done) {
  if (participant_.consensus().role() != Role::leader) return done();
  awaiting_handover_.push_back(std::move(done));
  if (std::exchange(participant_.handing_over, true)) return;
  successor_asked_ = false;
  handover_deadline_ = loop_.after(election_timeout_, [this] { end_handover(); });
  advance_handover();
}

void ElectionTimer::advance_handover() {
  if (!participant_.handing_over) return;
  const std::vector<Member> able = rivals();
  const auto& leader = outlook_.leader();
  const bool succeeded = leader && leader->address.broker != outlook_.own().broker;
  if (succeeded || able.empty()) return end_handover();
  for (const Member& rival : able) {
    const bool ready =
        participant_.consensus().matched(rival.id) == participant_.log().last_index();
    if (!ready || std::exchange(successor_asked_, true)) continue;
    participant_.act([&](Consensus& consensus) { consensus.transfer_leadership(rival.id); });
  }
}

void ElectionTimer::end_handover() {
  participant_.handing_over = false;
  handover_deadline_.reset();
  for (const Task& done : std::exchange(awaiting_handover_, {})) done();
}

}  // namespace regent::quorum
