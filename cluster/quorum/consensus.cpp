// The workarounds for libraft's faults. docs/quorum.md lists the faults by the letters used here,
// and tests/unit/quorum/library_faults_test.cpp shows each with and without this file.

#include "cluster/quorum/consensus.h"

#include <algorithm>

#include "cluster/quorum/raft_node.h"

namespace regent::quorum {
namespace {

/// Another broker's election timeout may be shorter than this one's.
constexpr Duration longest_heartbeat_interval = 100ms;
/// Every log starts with the snapshot that the quorum was founded with.
constexpr EntryId founding_entry{1, 1};

Term term_of(const RaftMessage& message) {
  return std::visit([](const auto& it) { return it.term; }, message);
}

}  // namespace

Consensus::Consensus(Member self, RaftLog& log, Host host)
    : self_(std::move(self)),
      log_(log),
      host_(std::move(host)),
      node_(std::make_unique<RaftNode>(self_, log_, effects_, host_)) {
  reset_election_timer();
}

Consensus::~Consensus() = default;

void Consensus::restart() { node_->restart(); }

void Consensus::found(std::vector<Member> voters, Bytes state) {
  if (log_.election.term == 0) node_->record(ElectionState{founding_entry.term});
  node_->record(Snapshot{founding_entry.index, founding_entry.term, std::move(voters),
                         founding_entry.index, std::move(state)});
  restart();
}

/// ElectionTimer normally calls campaign() first. This later, random time is the fallback.
void Consensus::reset_election_timer() {
  const Duration half = host_.election_timeout / 2;
  timer_start_ = now_;
  campaign_at_ = now_ + 3 * half + Duration(host_.random() % (half.count() + 1));
}

void Consensus::tick(Duration elapsed, bool may_campaign) {
  now_ += elapsed;
  if (role() == Role::leader) {
    reset_election_timer();
    const Duration interval = std::min(host_.election_timeout / 10, longest_heartbeat_interval);
    if (now_ - last_heartbeat_ >= interval) send_heartbeats();
    return;
  }
  last_heartbeat_ = now_;  // Time as a follower must not count against it once it leads.
  if (now_ - timer_start_ >= host_.election_timeout) forget_leader();
  if (may_campaign && now_ >= campaign_at_) campaign();
}

void Consensus::send_heartbeats() {
  // Fault K: a follower that has not answered since the last timeout event would be sent entries
  // only with heartbeats from then on. An acknowledgement of nothing shows that it is alive.
  std::erase_if(followers_heard_at_, [this](const auto& heard) {
    return now_ - heard.second > host_.election_timeout / 2;
  });
  for (const Member& member : members()) {
    if (!followers_heard_at_.contains(member.id)) continue;
    node_->receive(member, AppendResult{log_.election.term});
  }
  node_->time_out(now_ - std::exchange(last_heartbeat_, now_));
  finish_step();
}

void Consensus::campaign() {
  if (leader() != MemberId{}) return;
  // A candidate that timed out would raise its term without another pre-vote.
  if (role() == Role::candidate) restart();
  node_->time_out(2 * host_.election_timeout);
  reset_election_timer();
}

void Consensus::forget_leader() {
  if (role() == Role::follower && leader() != MemberId{}) restart();
}

void Consensus::count_as_heard(MemberId member) {
  if (role() == Role::leader) followers_heard_at_[member] = now_;
  if (member == leader()) reset_election_timer();
}

bool Consensus::receive(const Member& from, RaftMessage message) {
  // Fault J: the library aborts on a malformed message, and on a second leader of its term.
  const ElectionState before = log_.election;
  if (raw(from.id) <= 0 || from.id == self_.id || !is_well_formed(message, before.term)) {
    return false;
  }
  if (std::holds_alternative<AppendEntries>(message) ||
      std::holds_alternative<InstallSnapshot>(message)) {
    if (term_of(message) < before.term) {
      // Fault L: the library's reply would acknowledge an index that it never initialised.
      node_->send(from, AppendResult{before.term});
      return true;
    }
    reset_election_timer();
    if (term_of(message) == before.term && role() == Role::leader) {
      restart();
      return false;
    }
  }

  std::visit(Overloaded{[&](AppendEntries& it) { receive_append(from, std::move(it)); },
                        [&](AppendResult& it) { receive_result(from, it); },
                        [&](RequestVote& it) { receive_vote_request(from, it); },
                        [&](VoteResult& it) {
                          // Fault M: a late answer to a pre-vote would raise a follower's term.
                          if (role() == Role::candidate) node_->receive(from, it);
                        },
                        [&](auto&) { node_->receive(from, message); }},
             message);
  if (log_.election != before) reset_election_timer();
  finish_step();
  return true;
}

void Consensus::receive_append(const Member& from, AppendEntries append) {
  // Fault I: the library would reject entries that this member's snapshot covers. They are
  // committed, so the leader's are the same and can be skipped.
  if (const Snapshot& own = log_.snapshot; append.previous.index < own.index) {
    const Index covered = std::min(own.index - append.previous.index, std::ssize(append.entries));
    append.entries.erase(append.entries.begin(), append.entries.begin() + covered);
    append.previous = {own.term, own.index};
  }
  const bool adds_change = std::ranges::any_of(append.entries, &Entry::changes_members);
  const Index last_change = node_->membership().index;
  const RaftMessage message = std::move(append);
  node_->receive(from, message);

  // Fault D: a follower loses track of which change of members is committed, but reads that
  // correctly from the log at a start. The second delivery tells it the leader and commit index.
  if (!has_halted() && (adds_change || node_->membership().index != last_change)) {
    restart();
    node_->receive(from, message);
  }
}

void Consensus::receive_result(const Member& from, const AppendResult& result) {
  if (role() != Role::leader || result.term != log_.election.term) {
    return node_->receive(from, result);
  }
  count_as_heard(from.id);
  // Fault N: the library aborts if a follower rejects what it has acknowledged.
  if (const Index match = matched(from.id); result.rejected > 0) {
    // The follower has lost entries, and only a new leader would send them again.
    if (result.rejected >= match && result.last_index < match) return restart();
    if (result.rejected <= match) return;
  }
  // Fault O: the library never sends a snapshot at index 1 to a member with an empty log.
  const bool empty = result.rejected > 0 && result.last_index == 0;
  if (empty && log_.snapshot.index == founding_entry.index &&
      std::ranges::count(members(), from.id, &Member::id) > 0) {
    node_->send(from, InstallSnapshot{log_.election.term, log_.snapshot});
  }
  node_->receive(from, result);
}

void Consensus::receive_vote_request(const Member& from, const RequestVote& request) {
  if (!node_->is_voter() && (leader() == MemberId{} || request.disrupt_leader)) {
    return vote_as_non_voter(from, request);
  }
  node_->receive(from, request);
}

/// Fault F: a member that has not yet heard of its promotion refuses to vote, though a candidate
/// asks only those that it counts as voters. So a second instance of the library decides, which has
/// the same term, vote and last entry, and is a voter.
void Consensus::vote_as_non_voter(const Member& from, const RequestVote& request) {
  const EntryId last = std::max(log_.last_entry(), founding_entry);
  RaftLog log{{std::max(log_.election.term, founding_entry.term), log_.election.voted_for},
              {last.index, last.term, {{self_.id, self_.address, true}, from}, last.index}};
  log.snapshot.members.back().votes = true;
  Host host = host_;
  host.restore = [](ByteView) {};
  Effects decided;
  RaftNode(self_, log, decided, host).receive(from, request);

  for (LogUpdate& update : decided.updates) node_->record(std::move(update));
  if (!decided.updates.empty()) restart();
  std::ranges::move(decided.messages, std::back_inserter(effects_.messages));
}

void Consensus::finish_step() {
  // The library appends an entry on election only if some are uncommitted. A change of members is
  // safe only after an entry of the leader's own term, so there must always be one.
  if (role() == Role::leader && log_.last_entry().term != log_.election.term) propose({});

  for (Outgoing& outgoing : effects_.messages) {
    if (auto* vote = std::get_if<VoteResult>(&outgoing.message); vote && !vote->granted) {
      // Fault E: a refused pre-vote would hide this member's term, which the candidate must pass.
      vote->term = std::max(vote->term, log_.election.term);
    } else if (auto* append = std::get_if<AppendEntries>(&outgoing.message)) {
      // Fault O: these heartbeats would start at index 0, which every member accepts.
      if (append->previous.index == 0) append->previous = founding_entry;
    }
  }
}

EntryId Consensus::propose(ByteView command) {
  node_->submit({log_.election.term, false, Bytes(command)});
  return log_.last_entry();
}

void Consensus::transfer_leadership(MemberId successor) {
  if (role() == Role::leader && !node_->is_transferring()) node_->transfer(successor);
}

bool Consensus::can_change_members() const {
  return is_established() && node_->membership().index <= node_->applied() &&
         std::ranges::none_of(members(), [this](const Member& member) {
           return node_->catch_up_status(member.id) == RAFT_CATCH_UP_RUNNING;
         });
}

void Consensus::add(const Member& member) {
  std::vector<Member> changed = members();
  changed.push_back({member.id, member.address, false});
  node_->submit(change_of_members(log_.election.term, changed));
}

void Consensus::promote(MemberId member) {
  // Fault P: the catch-up of a member that already has the whole log would not finish.
  if (matched(member) < log_.last_index() &&
      node_->catch_up_status(member) != RAFT_CATCH_UP_FINISHED) {
    node_->catch_up(member);
    return finish_step();
  }
  std::vector<Member> changed = members();
  std::ranges::find(changed, member, &Member::id)->votes = true;
  node_->submit(change_of_members(log_.election.term, changed));
}

void Consensus::remove(MemberId member) {
  std::vector<Member> changed = members();
  std::erase_if(changed, [member](const Member& each) { return each.id == member; });
  node_->submit(change_of_members(log_.election.term, changed));
}

bool Consensus::is_established() const {
  return role() == Role::leader && !node_->is_transferring() &&
         log_.term_at(node_->applied()) == log_.election.term;
}

bool Consensus::has_halted() const { return node_->has_halted(); }
Role Consensus::role() const { return node_->role(); }
MemberId Consensus::leader() const { return role() == Role::leader ? self_.id : node_->leader(); }
const std::vector<Member>& Consensus::members() const { return node_->membership().members; }
Index Consensus::matched(MemberId member) const { return node_->matched(member); }

}  // namespace regent::quorum
