// libraft's faults, by their letters in docs/quorum.md. Each test gives the same log and messages
// to the bare library and to Consensus. Consensus must always be right. The checks of the bare
// library record whether it has the fault, so they show which workarounds another version would
// need.

#include <doctest/doctest.h>

#include "cluster/quorum/raft_node.h"

namespace regent::quorum {
namespace {

Member member(int id, bool votes = true) {
  return {MemberId{id}, {BrokerId{id}, {"host", static_cast<std::uint16_t>(id)}}, votes};
}

/// Founded by members 1 to 3, with an entry of each of `terms` from index 2 on.
RaftLog log_of(Term term, const std::vector<Term>& terms = {}) {
  RaftLog log{{term}, {1, 1, {member(1), member(2), member(3)}, 1, "state"}};
  for (const Term each : terms)
    log.entries.push_back({each, false, fmt::format("of term {}", each)});
  return log;
}

std::vector<Member> with_a_fourth() { return {member(1), member(2), member(3), member(4, false)}; }

/// Member 1 twice: as the bare library, and mended by Consensus.
class Twins {
 public:
  explicit Twins(const RaftLog& log, std::int64_t bytes_between_snapshots = mebibyte)
      : bare_log(log), mended_log(log), bytes_between_snapshots_(bytes_between_snapshots) {}

  void receive(int from, const RaftMessage& message) {
    bare.receive(member(from), message);
    mended.receive(member(from), message);
  }

  /// Afterwards both logs end in one entry of the new term.
  void win_election() {
    const Term term = bare_log.election.term + 1;
    bare.time_out(2s);
    mended.forget_leader();
    mended.campaign();
    receive(2, VoteResult{term, true, true});
    receive(2, VoteResult{term, true, false});
    REQUIRE(bare.role() == Role::leader);
    REQUIRE(mended.role() == Role::leader);
    if (bare_log.last_entry().term != term) bare.submit({term});
    REQUIRE(bare_log.last_entry() == mended_log.last_entry());
  }

  void acknowledge_all(int from) {
    receive(from,
            AppendResult{.term = bare_log.election.term, .last_index = bare_log.last_index()});
  }

  void heartbeat() {
    bare.time_out(100ms);
    mended.tick(100ms, true);
  }

  /// What each has sent to member `to` since the last call, of one type.
  template <class Message>
  std::pair<std::vector<Message>, std::vector<Message>> sent(int to) {
    const auto select = [to](const Consensus::Effects& effects) {
      std::vector<Message> found;
      for (const auto& [receiver, message] : effects.messages) {
        const auto* typed = std::get_if<Message>(&message);
        if (typed != nullptr && receiver.id == MemberId{to}) found.push_back(*typed);
      }
      return found;
    };
    return {select(std::exchange(bare_effects_, {})), select(mended.take_effects())};
  }

  /// The last such message of each.
  template <class Message>
  std::pair<Message, Message> replies(int to = 2) {
    const auto [of_bare, of_mended] = sent<Message>(to);
    REQUIRE((!of_bare.empty() && !of_mended.empty()));
    return {of_bare.back(), of_mended.back()};
  }

  RaftLog bare_log;
  RaftLog mended_log;
  std::string bare_applied;
  std::string mended_applied;

 private:
  Consensus::Host host(std::string& applied) const {
    return {.apply =
                [&applied](EntryId, ByteView command) {
                  applied += command;
                  return true;
                },
            .save = [] { return Bytes("state"); },
            .restore = [](ByteView) {},
            .can_reach = [](const Member&) { return true; },
            .random = [] { return 0; },
            .bytes_between_snapshots = bytes_between_snapshots_};
  }

  const std::int64_t bytes_between_snapshots_;
  Consensus::Effects bare_effects_;
  const Consensus::Host bare_host_ = host(bare_applied);

 public:
  RaftNode bare{member(1), bare_log, bare_effects_, bare_host_};
  Consensus mended{member(1), mended_log, host(mended_applied)};
};

TEST_CASE("fault A: a heartbeat's reply acknowledges no entry that its leader never sent") {
  Twins twins(log_of(2, {2}));
  twins.receive(2, AppendEntries{.term = 3, .previous = {1, 1}});
  const auto [bare, mended] = twins.replies<AppendResult>();
  CHECK(bare.last_index == 1);
  CHECK(mended.last_index == 1);
}

TEST_CASE("fault B: a follower does not apply a deposed leader's entry as the committed one") {
  Twins twins(log_of(2, {2}));
  twins.receive(2, AppendEntries{.term = 3, .previous = {1, 1}, .committed = 2});
  CHECK(twins.bare_applied.empty());
  CHECK(twins.mended_applied.empty());
}

TEST_CASE("fault C: a leader does not commit an earlier term's entry by counting its copies") {
  Twins twins(log_of(3, {2}));
  twins.win_election();
  twins.receive(2, AppendResult{.term = 4, .last_index = 2});
  CHECK(twins.bare_applied.empty());
  CHECK(twins.mended_applied.empty());
  twins.receive(2, AppendResult{.term = 4, .last_index = 3});
  CHECK(twins.bare_applied == "of term 2");
  CHECK(twins.mended_applied == "of term 2");
  // The library's barrier is stored as the empty command that every release can read.
  CHECK(twins.mended_log.entries.back().data.empty());
}

TEST_CASE("fault D: a lone change of members is undone when it is cut from the log") {
  const Entry removal = change_of_members(2, {member(2), member(3)});
  RaftLog log = log_of(2);
  SUBCASE("read at the start") { log.entries.push_back(removal); }
  SUBCASE("received") {}
  Twins twins(log);
  twins.receive(2, AppendEntries{2, {1, 1}, 1, {removal}});
  REQUIRE_FALSE(twins.bare.is_voter());
  twins.receive(3, AppendEntries{3, {1, 1}, 1, {{3, false, "new"}}});
  CHECK(twins.bare.is_voter());
  CHECK(twins.mended.members().size() == 3);
  CHECK(twins.mended_log.last_entry() == EntryId{3, 2});
  twins.win_election();
}

TEST_CASE("fault D: a change that came behind another entry is undone when it is cut") {
  Twins twins(log_of(2));
  const Entry removal = change_of_members(2, {member(2), member(3)});
  twins.receive(2, AppendEntries{2, {1, 1}, 1, {{2, false, "first"}, removal}});
  twins.receive(3, AppendEntries{3, {2, 2}, 1, {{3, false, "new"}}});
  twins.receive(3, TimeoutNow{3, {3, 3}});  // Only a voter obeys it.
  CHECK(twins.bare.role() == Role::follower);
  CHECK(twins.mended.role() == Role::candidate);
}

TEST_CASE("fault D: cutting a change does not also undo the committed one before it") {
  Twins twins(log_of(2));
  twins.receive(2, AppendEntries{2, {1, 1}, 1, {change_of_members(2, {member(2), member(3)})}});
  const Entry addition = change_of_members(2, {member(2), member(3), member(4, false)});
  twins.receive(2, AppendEntries{2, {2, 2}, 2, {addition}});
  twins.receive(3, AppendEntries{3, {2, 2}, 2, {{3, false, "new"}}});
  twins.receive(3, TimeoutNow{3, {3, 3}});
  CHECK(twins.bare.role() == Role::candidate);
  CHECK(twins.mended.role() == Role::follower);
  CHECK(twins.mended.members().size() == 2);
}

TEST_CASE("fault D: a change that is committed, or replaced by a snapshot, blocks no later one") {
  Twins twins(log_of(2));
  const Entry addition = change_of_members(2, with_a_fourth());
  SUBCASE("replaced by a snapshot") {
    twins.receive(2, AppendEntries{2, {1, 1}, 1, {addition}});
    twins.receive(2, InstallSnapshot{2, {9, 2, with_a_fourth(), 2, "state"}});
  }
  SUBCASE("committed behind another entry") {
    twins.receive(2, AppendEntries{2, {1, 1}, 3, {{2, false, "first"}, addition}});
  }
  // Not win_election(), whose forget_leader() restarts the library and would hide the fault.
  twins.receive(2, TimeoutNow{2, twins.mended_log.last_entry()});
  twins.receive(2, VoteResult{.term = 3, .granted = true});
  twins.receive(2, AppendResult{.term = 3, .last_index = twins.mended_log.last_index()});
  REQUIRE(twins.mended.can_change_members());
  twins.mended.remove(MemberId{4});  // It aborts if the library refuses the change.
  CHECK(twins.mended.members().size() == 3);
}

TEST_CASE("fault D: a snapshot that is taken during a change holds the committed members") {
  Twins twins(log_of(2), 1);
  const Entry addition = change_of_members(2, with_a_fourth());
  twins.receive(2, AppendEntries{2, {1, 1}, 2, {{2, false, "first"}, addition}});
  CHECK(twins.mended_log.snapshot.index == 2);
  CHECK(twins.mended_log.snapshot.members.size() == 3);
  CHECK(twins.mended.members().size() == 4);
  CHECK(twins.mended_applied == "first");
}

TEST_CASE("fault E: a refused pre-vote tells the candidate the term that it must pass") {
  Twins twins(log_of(7));
  twins.receive(2, RequestVote{.term = 3, .log = {2, 2}, .pre_vote = true});
  const auto [bare, mended] = twins.replies<VoteResult>();
  CHECK((!bare.granted && !mended.granted));
  CHECK(bare.term == 3);
  CHECK(mended.term == 7);
}

TEST_CASE("fault F: a voter that has not heard of its promotion votes, once and by the rules") {
  RaftLog log = log_of(1, {1});
  log.snapshot.members.front().votes = false;
  Twins twins(log);
  twins.receive(3, RequestVote{.term = 2, .log = {1, 1}});
  CHECK_FALSE(twins.replies<VoteResult>(3).second.granted);

  twins.receive(2, RequestVote{.term = 2, .log = {1, 2}});
  const auto [bare, mended] = twins.replies<VoteResult>();
  CHECK_FALSE(bare.granted);
  CHECK(mended.granted);
  CHECK(twins.mended_log.election == ElectionState{2, MemberId{2}});
  CHECK_FALSE(twins.mended.members().front().votes);

  twins.receive(3, RequestVote{.term = 2, .log = {1, 2}});
  CHECK_FALSE(twins.replies<VoteResult>(3).second.granted);
  twins.receive(2, AppendEntries{.term = 2, .previous = {1, 2}});
  CHECK(twins.mended_log.election == ElectionState{2, MemberId{2}});
}

TEST_CASE("fault G: a snapshot replaces a conflicting entry of a later term") {
  Twins twins(log_of(3, {3}));
  twins.receive(2, InstallSnapshot{4, {2, 2, twins.bare_log.snapshot.members, 1, "newer"}});
  CHECK(twins.replies<AppendResult>().second.last_index == 2);
  CHECK(twins.bare_log.snapshot.data == "newer");
  CHECK(twins.mended_log.snapshot.data == "newer");
}

TEST_CASE("fault H: a leader that is handing over votes once in a term") {
  Twins twins(log_of(1));
  twins.win_election();
  twins.bare.transfer(MemberId{2});
  twins.mended.transfer_leadership(MemberId{2});
  const RequestVote request{.term = 3, .log = {2, 2}, .disrupt_leader = true};
  twins.receive(3, request);
  const auto [bare_first, mended_first] = twins.replies<VoteResult>(3);
  REQUIRE((bare_first.granted && mended_first.granted));
  twins.receive(2, request);
  const auto [bare, mended] = twins.replies<VoteResult>();
  CHECK_FALSE(bare.granted);
  CHECK_FALSE(mended.granted);
}

TEST_CASE("fault I: a follower accepts entries that its own snapshot covers") {
  RaftLog log = log_of(2);
  log.snapshot = {3, 2, log.snapshot.members, 1, "state"};
  Twins twins(log);
  const std::vector<Entry> sent{{2, false, "a"}, {2, false, "b"}, {2, false, "c"}};
  twins.receive(2, AppendEntries{.term = 2, .previous = {1, 1}, .committed = 4, .entries = sent});
  const auto [bare, mended] = twins.replies<AppendResult>();
  CHECK(bare.rejected == 1);
  CHECK(mended.rejected == 0);
  CHECK(mended.last_index == 4);
  CHECK(twins.mended_applied == "c");
}

// The bare library is left out of the next two, because it fails an assertion.

TEST_CASE("fault J: a malformed message is dropped, and changes nothing") {
  Twins twins(log_of(2));
  twins.mended.campaign();
  twins.mended.take_effects();
  const auto appending = [](const Entry& entry) {
    return AppendEntries{.term = 3, .previous = {1, 1}, .entries = {entry}};
  };
  const std::vector<Member> voters = twins.mended.members();
  const Entry change = change_of_members(3, {member(1), member(2)});

  std::vector<RaftMessage> malformed{
      AppendEntries{.term = -1, .previous = {1, 1}},
      AppendEntries{.term = 3, .previous = {0, 0}},
      AppendEntries{.term = 3, .previous = {1, INT64_MAX}},
      appending(Entry{0, false, "of no term"}),
      appending(Entry{4, false, "of a later term"}),
      appending(change_of_members(3, {member(1, false)})),
      InstallSnapshot{3, {9, 0, voters, 1, "of no term"}},
      InstallSnapshot{3, {9, 3, voters, 0, "with members from nowhere"}},
      InstallSnapshot{3, {9, 3, {member(0), member(1)}, 1, "with a member without an id"}},
      InstallSnapshot{3, {9, 3, {member(1), member(1)}, 1, "with a member twice"}},
      VoteResult{.term = 9, .granted = true, .pre_vote = true}};
  // Up to 7 bytes at its end are padding.
  for (std::size_t size = 0; size + 7 < change.data.size(); ++size) {
    malformed.emplace_back(appending(Entry{3, true, change.data.substr(0, size)}));
  }
  for (std::size_t at = 0; at < malformed.size(); ++at) {
    CAPTURE(at);
    CHECK_FALSE(twins.mended.receive(member(2), malformed[at]));
  }
  CHECK_FALSE(twins.mended.receive(member(0), appending(change)));
  CHECK_FALSE(twins.mended.receive(member(1), appending(change)));
  CHECK(twins.mended.take_effects().updates.empty());

  CHECK(twins.mended.receive(member(2), appending(change)));
  CHECK(twins.mended.members().size() == 2);
}

TEST_CASE("fault J: a leader that hears another of its own term steps down") {
  Twins twins(log_of(1));
  twins.win_election();
  const AppendEntries heartbeat{.term = 2, .previous = {1, 1}};
  CHECK_FALSE(twins.mended.receive(member(2), heartbeat));
  CHECK(twins.mended.role() == Role::follower);
}

TEST_CASE("fault K: followers that miss one heartbeat are still sent a new entry at once") {
  Twins twins(log_of(1));
  twins.win_election();
  twins.acknowledge_all(2);
  for (int unanswered = 0; unanswered < 2; ++unanswered) twins.heartbeat();
  twins.acknowledge_all(2);
  twins.sent<AppendEntries>(2);
  twins.bare.submit({2, false, "new"});
  twins.mended.propose("new");
  const auto [bare, mended] = twins.sent<AppendEntries>(2);
  CHECK(bare.empty());
  CHECK(mended.size() == 1);

  // The workaround does not keep a leader in place that hears nobody.
  for (int unanswered = 0; unanswered < 20; ++unanswered) twins.heartbeat();
  CHECK(twins.mended.role() == Role::follower);
}

TEST_CASE("fault L: the reply to a message from an earlier term acknowledges nothing") {
  Twins twins(log_of(5));
  twins.receive(2, InstallSnapshot{4, {9, 4, twins.bare_log.snapshot.members, 1, "late"}});
  const auto [bare, mended] = twins.replies<AppendResult>();
  // It is a success in the current term, and its last index is whatever was on the stack.
  CHECK((bare.term == 5 && bare.rejected == 0));
  CHECK((mended.term == 5 && mended.last_index == 0));

  twins.receive(2, AppendEntries{.term = 4, .previous = {4, 9}});
  const AppendResult reply = twins.replies<AppendResult>().second;
  CHECK((reply.term == 5 && reply.rejected == 0 && reply.last_index == 0));
}

TEST_CASE("fault M: a late answer to a pre-vote does not raise a follower's term") {
  Twins twins(log_of(2));
  twins.receive(2, VoteResult{.term = 3, .granted = false, .pre_vote = true});
  CHECK(twins.bare_log.election.term == 3);
  CHECK(twins.mended_log.election.term == 2);
}

TEST_CASE("fault N: a leader survives a rejection of entries that were acknowledged") {
  Twins twins(log_of(1, {1, 1}));
  twins.win_election();
  twins.acknowledge_all(2);
  // After this silence the leader probes the follower. The bare library would now abort.
  for (int unanswered = 0; unanswered < 8; ++unanswered) twins.heartbeat();
  twins.mended.receive(member(2), AppendResult{.term = 2, .rejected = 3, .last_index = 1});
  twins.mended.receive(member(2), AppendResult{.term = 2, .rejected = 4, .last_index = 4});
  CHECK(twins.mended.is_established());
  twins.mended.receive(member(2), AppendResult{.term = 2, .rejected = 4, .last_index = 1});
  CHECK(twins.mended.role() == Role::follower);
}

TEST_CASE("fault O: a member with an empty log is sent the founding snapshot") {
  Twins twins(log_of(1));
  twins.win_election();
  twins.receive(2, AppendResult{.term = 2, .rejected = 1, .last_index = 0});
  const auto [bare, mended] = twins.sent<InstallSnapshot>(2);
  CHECK(bare.empty());
  CHECK(mended.size() == 1);
  // If the snapshot is lost, the member's rejection of this heartbeat asks for it again.
  twins.heartbeat();
  const auto [bare_heartbeat, mended_heartbeat] = twins.replies<AppendEntries>();
  CHECK(bare_heartbeat.previous.index == 0);
  CHECK(mended_heartbeat.previous.index == 1);
}

TEST_CASE("fault P: a member that has the whole log already is promoted") {
  RaftLog log = log_of(1);
  log.snapshot.members = with_a_fourth();
  Twins twins(log);
  twins.win_election();
  for (const int from : {2, 4}) twins.acknowledge_all(from);
  twins.bare.catch_up(MemberId{4});
  twins.mended.promote(MemberId{4});
  twins.acknowledge_all(4);
  CHECK(twins.bare.catch_up_status(MemberId{4}) == RAFT_CATCH_UP_RUNNING);
  CHECK(twins.mended.members().back().votes);
}

TEST_CASE("a new leader waits an election timeout for its followers' first answers") {
  Twins twins(log_of(1));
  twins.mended.tick(60s, false);
  twins.win_election();
  for (int unanswered = 0; unanswered < 9; ++unanswered) twins.heartbeat();
  CHECK(twins.mended.role() == Role::leader);
  twins.heartbeat();
  CHECK(twins.mended.role() == Role::follower);
}

TEST_CASE("an entry is applied once, though the library's commit index falls back") {
  Twins twins(log_of(2, {2}));
  const AppendEntries heartbeat{.term = 2, .previous = {2, 2}, .committed = 2};
  twins.receive(2, heartbeat);
  SUBCASE("by a heartbeat from further back") {
    twins.receive(2, AppendEntries{.term = 2, .previous = {1, 1}, .committed = 3});
  }
  SUBCASE("by a restart") { twins.mended.restart(); }
  SUBCASE("and a leader that contradicts it halts the member") {
    twins.mended.restart();
    twins.mended.receive(member(3), AppendEntries{3, {1, 1}, 1, {{3, false, "other"}}});
    CHECK(twins.mended.has_halted());
    CHECK(twins.mended_log.last_entry() == EntryId{2, 2});
    return;
  }
  twins.receive(2, heartbeat);
  CHECK(twins.mended_applied == "of term 2");
}

}  // namespace
}  // namespace regent::quorum
