// Drives libraft 0.15 round the faults in its core. docs/quorum.md lists them by the letters used
// here, and tests/unit/quorum/library_faults_test.cpp shows each with and without this file.

#include "cluster/quorum/consensus.h"

#include <algorithm>
#include <span>

#include "cluster/quorum/libraft/message_checks.h"
#include "cluster/quorum/libraft/raft_node.h"

namespace regent::quorum {
namespace {

/// Null unless `core` leads and has such a member.
raft_progress* progress_of(raft& core, MemberId member) {
  if (core.state != RAFT_LEADER) return nullptr;
  for (unsigned at = 0; at < core.configuration.n; ++at) {
    if (core.configuration.servers[at].id == to_library(member)) {
      return &core.leader_state.progress[at];
    }
  }
  return nullptr;
}

Term term_of(const RaftMessage& message) {
  return std::visit([](const auto& it) { return it.term; }, message);
}

/// The first index at which `log` differs from what a leader says of its own, or 0.
Index first_conflict(const RaftLog& log, const RaftMessage& message) {
  const auto differs = [&](Index index, Term term) {
    return log.term_at(index) != 0 && log.term_at(index) != term;
  };
  if (const auto* append = std::get_if<AppendEntries>(&message)) {
    for (Index index = append->previous.index; const Entry& entry : append->entries) {
      if (differs(++index, entry.term)) return index;
    }
  } else if (const auto* install = std::get_if<InstallSnapshot>(&message)) {
    if (differs(install->snapshot.index, install->snapshot.term)) return install->snapshot.index;
  }
  return 0;
}

/// Fault F: a member that has yet to hear of its promotion would refuse its vote. Only a candidate
/// that counts this very journal as a voter asks for it.
void deliver_as_voter(RaftNode& node, const Member& from, const RaftMessage& message) {
  raft& core = node.core();
  raft_server self{core.id, core.address, RAFT_VOTER};
  const raft_configuration known = std::exchange(core.configuration, {&self, 1});
  node.deliver(from, message);
  core.configuration = known;
}

/// Fault I: a follower would reject what its own snapshot covers, and never be sent anything later.
/// A snapshot is committed, so every leader from this term on has the same entries.
void skip_snapshotted(const RaftLog& log, AppendEntries& append) {
  const Snapshot& own = log.snapshot;
  if (append.term < log.ballot.term || append.previous.index >= own.index) return;
  const Index covered =
      std::min<Index>(own.index - append.previous.index, std::ssize(append.entries));
  append.entries.erase(append.entries.begin(), append.entries.begin() + covered);
  append.previous = {own.term, own.index};
}

}  // namespace

Consensus::Consensus(Member self, RaftLog& log, Host host)
    : self_(std::move(self)), log_(log), host_(std::move(host)) {
  restart();
}

Consensus::~Consensus() = default;

void Consensus::restart() { node_ = std::make_unique<RaftNode>(self_, log_, effects_, host_); }

void Consensus::record(LogUpdate update) {
  REGENT_CHECK(log_.apply(update));
  effects_.updates.push_back(std::move(update));
}

void Consensus::found(std::vector<Member> voters, Bytes state) {
  if (log_.ballot.term == 0) record(Ballot{1});
  record(Snapshot{1, 1, std::move(voters), 1, std::move(state)});
  effects_.log_shrank = true;
  restart();
}

void Consensus::settle() {
  // Fault C: the library commits its last entry by counting copies, whatever that entry's term. So
  // the last entry is one of this term before any copy is counted.
  if (role() == Role::leader && log_.tip().term != log_.ballot.term) node_->propose({});
}

void Consensus::tick(Duration elapsed, bool may_stand) {
  raft& core = node_->core();
  const raft_time silence = node_->now() + elapsed.count() - core.election_timer_start;
  // The library would keep refusing votes until its own, longer, timer ran out.
  if (silence >= core.election_timeout) forget_leader();
  if (!may_stand && leader() == MemberId{}) core.election_timer_start = node_->now();
  node_->tick(elapsed);
  settle();
}

bool Consensus::receive(const Member& from, RaftMessage message) {
  if (!screen(from, message)) return false;
  cut_conflicts(message);
  std::optional<Index> vouched_for;
  if (auto* append = std::get_if<AppendEntries>(&message)) {
    skip_snapshotted(log_, *append);
    // Fault B: a follower would commit what a deposed leader left beyond this message.
    vouched_for = append->previous.index + std::ssize(append->entries);
    append->committed = std::min(append->committed, *vouched_for);
  } else if (const auto* result = std::get_if<AppendResult>(&message)) {
    heed_rejection(from.id, *result);
  }

  const std::size_t earlier = effects_.messages.size();
  const Index snapshot_before = log_.snapshot.index;
  if (std::holds_alternative<RequestVote>(message)) {
    deliver_as_voter(*node_, from, message);
  } else {
    node_->deliver(from, message);
  }
  if (std::holds_alternative<InstallSnapshot>(message) && log_.snapshot.index != snapshot_before) {
    // Fault D: a change of members that the snapshot replaced would block all later ones.
    node_->core().configuration_uncommitted_index = 0;
  }

  for (Outgoing& reply : std::span(effects_.messages).subspan(earlier)) {
    if (auto* result = std::get_if<AppendResult>(&reply.message)) {
      // Fault A: it would acknowledge those leftovers too, as if they were the new leader's.
      if (vouched_for && result->rejected == 0) result->last_index = *vouched_for;
    } else if (auto* vote = std::get_if<VoteResult>(&reply.message)) {
      // Fault E: a pre-vote's refusal would hide our term, which the candidate must pass to win.
      vote->term = std::max(vote->term, log_.ballot.term);
    }
  }
  settle();
  return true;
}

/// Fault J: the library aborts on a message that Raft rules out. False for those.
bool Consensus::screen(const Member& from, const RaftMessage& message) {
  if (raw(from.id) <= 0 || from.id == self_.id || !is_well_formed(message, log_.ballot.term)) {
    return false;
  }
  const bool from_leader = std::holds_alternative<AppendEntries>(message) ||
                           std::holds_alternative<InstallSnapshot>(message);
  if (!from_leader || role() != Role::leader || term_of(message) != log_.ballot.term) return true;
  // Two leaders of one term would write different entries under the same names, so this one stops.
  restart();
  return false;
}

/// Fault D: when the library cuts off a change of members, it aborts or keeps those members. And
/// fault G: it takes a conflicting entry of a later term for a snapshot's last. So we make every
/// cut, and it starts afresh from what is left.
void Consensus::cut_conflicts(const RaftMessage& message) {
  const Index conflict = term_of(message) >= log_.ballot.term ? first_conflict(log_, message) : 0;
  if (conflict <= committed()) return;
  record(Suffix{conflict});
  restart();
}

void Consensus::heed_rejection(MemberId from, const AppendResult& result) {
  raft_progress* progress = progress_of(node_->core(), from);
  if (progress == nullptr || result.rejected == 0 || result.term != log_.ballot.term) return;
  progress->last_send = 0;  // Or each step back would wait for a heartbeat.
  // A disk that has dropped what it had synced would otherwise never be sent it again.
  progress->match_index = std::min<raft_index>(progress->match_index, result.last_index);
}

LogTip Consensus::propose(ByteView command) {
  node_->propose(command);
  return log_.tip();
}

void Consensus::stand() {
  raft& core = node_->core();
  if (leader() != MemberId{} || has_halted()) return;
  if (core.state == RAFT_CANDIDATE) {
    core.candidate_state.in_pre_vote = true;
    core.candidate_state.disrupt_leader = false;
  }
  core.election_timer_start = 0;
  node_->tick(0ms);
  core.election_timer_start = node_->now();
  settle();
}

void Consensus::forget_leader() {
  raft& core = node_->core();
  if (core.state == RAFT_FOLLOWER) core.follower_state.current_leader.id = 0;
}

void Consensus::excuse_silence(MemberId member) {
  raft& core = node_->core();
  if (raft_progress* progress = progress_of(core, member)) {
    progress->recent_recv = true;
  } else if (member == leader()) {
    core.election_timer_start = node_->now();
  }
}

/// Fault H: during raft_transfer() a leader may vote twice in one term. This is all that it sends.
void Consensus::pass_lead_to(const Member& successor) {
  effects_.messages.push_back({successor, TimeoutNow{log_.ballot.term, log_.tip()}});
}

bool Consensus::can_change_members() const {
  return is_established() && !log_.changes_members_after(committed()) &&
         node_->core().leader_state.promotee_id == 0;
}

void Consensus::add(const Member& member) {
  const std::string address = library_address(member);
  REGENT_CHECK(raft_add(&node_->core(), node_->change(), to_library(member.id), address.c_str(),
                        nullptr) == 0);
  node_->complete_io();
}

void Consensus::promote(MemberId member) {
  REGENT_CHECK(
      raft_assign(&node_->core(), node_->change(), to_library(member), RAFT_VOTER, nullptr) == 0);
  node_->complete_io();
}

void Consensus::remove(MemberId member) {
  REGENT_CHECK(raft_remove(&node_->core(), node_->change(), to_library(member), nullptr) == 0);
  node_->complete_io();
}

bool Consensus::has_halted() const { return node_->core().state == RAFT_UNAVAILABLE; }

Role Consensus::role() const {
  const int state = node_->core().state;
  return state == RAFT_LEADER      ? Role::leader
         : state == RAFT_CANDIDATE ? Role::candidate
                                   : Role::follower;
}

bool Consensus::is_established() const {
  return role() == Role::leader && log_.term_at(committed()) == log_.ballot.term;
}

MemberId Consensus::leader() const {
  const raft& core = node_->core();
  if (core.state == RAFT_LEADER) return self_.id;
  return static_cast<MemberId>(core.state == RAFT_FOLLOWER ? core.follower_state.current_leader.id
                                                           : 0);
}

Index Consensus::committed() const { return static_cast<Index>(node_->core().commit_index); }

std::vector<Member> Consensus::members() const { return from_library(node_->core().configuration); }

Index Consensus::matched(MemberId member) const {
  const raft_progress* progress = progress_of(node_->core(), member);
  return progress != nullptr ? static_cast<Index>(progress->match_index) : 0;
}

}  // namespace regent::quorum
