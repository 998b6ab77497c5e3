// The faults in libraft 0.15's core, by their letters in docs/quorum.md. Each test gives the same
// log and messages to the bare library, which goes wrong, and to Consensus, which must not.

#include <doctest/doctest.h>

#include "cluster/quorum/libraft/raft_node.h"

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

Entry change_to(Term term, const std::vector<Member>& members) {
  raft_snapshot* holder = to_library(Snapshot{.members = members});
  raft_buffer encoded{};
  REQUIRE(raft_configuration_encode(&holder->configuration, &encoded) == 0);
  Entry entry{term, true, Bytes(view_of(encoded))};
  raft_configuration_close(&holder->configuration);
  for (void* owned :
       std::initializer_list<void*>{encoded.base, holder->bufs->base, holder->bufs, holder}) {
    raft_free(owned);
  }
  return entry;
}

/// Member 1 twice over.
class Twins {
 public:
  explicit Twins(const RaftLog& log) : bare_log(log), mended_log(log) {}

  void receive(int from, const RaftMessage& message) {
    bare.deliver(member(from), message);
    mended.receive(member(from), message);
  }

  void win_election() {
    const Term term = bare_log.ballot.term + 1;
    bare.tick(2s);
    mended.stand();
    receive(2, VoteResult{term, true, true});
    receive(2, VoteResult{term, true, false});
    REQUIRE(bare.core().state == RAFT_LEADER);
    REQUIRE(mended.role() == Role::leader);
  }

  /// The last message of each.
  template <class Message>
  std::pair<Message, Message> replies() {
    return {std::get<Message>(bare_effects_.messages.back().message),
            std::get<Message>(mended.take_effects().messages.back().message)};
  }

  RaftLog bare_log;
  RaftLog mended_log;
  std::string bare_applied;
  std::string mended_applied;

 private:
  static Consensus::Host host(std::string& applied) {
    return {.apply =
                [&applied](LogTip, ByteView command) {
                  applied += command;
                  return true;
                },
            .save = [] { return Bytes("state"); },
            .restore = [](ByteView) {},
            .can_reach = [](const Member&) { return true; },
            .random = [] { return 0; }};
  }

  Consensus::Effects bare_effects_;
  const Consensus::Host bare_host_ = host(bare_applied);

 public:
  RaftNode bare{member(1), bare_log, bare_effects_, bare_host_};
  Consensus mended{member(1), mended_log, host(mended_applied)};
};

TEST_CASE("fault A: a heartbeat's reply acknowledges entries that its leader never sent") {
  Twins twins(log_of(2, {2}));
  twins.receive(2, AppendEntries{.term = 3, .previous = {1, 1}});
  const auto [bare, mended] = twins.replies<AppendResult>();
  CHECK(bare.last_index == 2);
  CHECK(mended.last_index == 1);
}

TEST_CASE("fault B: a follower applies a deposed leader's entry in place of the committed one") {
  Twins twins(log_of(2, {2}));
  twins.receive(2, AppendEntries{.term = 3, .previous = {1, 1}, .committed = 2});
  CHECK(twins.bare_applied == "of term 2");
  CHECK(twins.mended_applied.empty());
}

TEST_CASE("fault C: a leader commits an earlier term's entry by counting its copies") {
  Twins twins(log_of(3, {2}));
  twins.win_election();
  twins.receive(2, AppendResult{.term = 4, .last_index = 2});
  CHECK(twins.bare_applied == "of term 2");
  CHECK(twins.mended_applied.empty());
  twins.mended.receive(member(2), AppendResult{.term = 4, .last_index = 3});
  CHECK(twins.mended_applied == "of term 2");
}

TEST_CASE("fault D: a change of members stays in force after it has been cut from the log") {
  RaftLog log = log_of(2);
  log.entries.push_back(change_to(2, {member(1), member(2)}));
  Twins twins(log);
  twins.receive(3, AppendEntries{.term = 3, .previous = {1, 1}, .entries = {{3, false, "new"}}});
  CHECK(twins.bare.core().configuration.n == 2);
  CHECK(twins.mended.members().size() == 3);
  CHECK(twins.mended_log.tip() == LogTip{3, 2});
}

TEST_CASE(
    "fault D: cutting off a change does not abort when the members before it are a snapshot's") {
  RaftLog log = log_of(2);
  Twins twins(log);
  // Not for the bare library, which fails an assertion.
  twins.mended.receive(member(2),
                       AppendEntries{2, {1, 1}, 1, {change_to(2, {member(1), member(2)})}});
  twins.mended.receive(member(3), AppendEntries{3, {1, 1}, 1, {{3, false, "new"}}});
  CHECK(twins.mended.members().size() == 3);
}

TEST_CASE("fault D: a change that a snapshot has replaced blocks every later one") {
  Twins twins(log_of(2));
  const std::vector<Member> four{member(1), member(2), member(3), member(4, false)};
  twins.receive(2, AppendEntries{2, {1, 1}, 1, {change_to(2, four)}});
  twins.receive(2, InstallSnapshot{2, {9, 2, four, 2, "state"}});
  twins.mended.forget_leader();
  twins.win_election();
  raft_change change{};
  CHECK(raft_remove(&twins.bare.core(), &change, 4, nullptr) == RAFT_CANTCHANGE);
  twins.mended.receive(member(2), AppendResult{.term = 3, .last_index = 10});
  twins.mended.remove(MemberId{4});
  CHECK(twins.mended.members().size() == 3);
}

TEST_CASE("fault E: the candidate with the best log never learns the term that it must pass") {
  Twins twins(log_of(7));
  twins.receive(2, RequestVote{.term = 3, .log = {2, 2}, .pre_vote = true});
  const auto [bare, mended] = twins.replies<VoteResult>();
  CHECK((!bare.granted && !mended.granted));
  CHECK(bare.term == 3);
  CHECK(mended.term == 7);
}

TEST_CASE("fault F: a voter that has not heard of its promotion refuses a vote that is needed") {
  RaftLog log = log_of(1);
  log.snapshot.members.front().votes = false;
  Twins twins(log);
  twins.receive(2, RequestVote{.term = 2, .log = {1, 2}});
  const auto [bare, mended] = twins.replies<VoteResult>();
  CHECK_FALSE(bare.granted);
  CHECK(mended.granted);
  CHECK_FALSE(twins.mended.members().front().votes);
}

TEST_CASE("fault G: a snapshot is acknowledged and dropped, for a conflicting entry's later term") {
  Twins twins(log_of(3, {3}));
  twins.receive(2, InstallSnapshot{4, {2, 2, twins.bare_log.snapshot.members, 1, "newer"}});
  CHECK(twins.replies<AppendResult>().first.last_index == 2);
  CHECK(twins.bare_log.snapshot.data == "state");
  CHECK(twins.mended_log.snapshot.data == "newer");
}

TEST_CASE("fault H: a leader that is handing over votes twice in one term") {
  Twins twins(log_of(1));
  twins.win_election();
  twins.bare.propose("so that the transfer waits");
  struct raft_transfer transfer{};
  REQUIRE(raft_transfer(&twins.bare.core(), &transfer, 2, nullptr) == 0);
  twins.mended.pass_lead_to(member(2));
  const RequestVote request{.term = 3, .log = {2, 2}, .at_leaders_wish = true};
  twins.receive(3, request);
  REQUIRE(twins.replies<VoteResult>().second.granted);
  twins.receive(2, request);
  const auto [bare, mended] = twins.replies<VoteResult>();
  CHECK(bare.granted);
  CHECK_FALSE(mended.granted);
  twins.bare.tick(1s);  // Ends the transfer, which must not outlive its request.
}

TEST_CASE("fault I: a follower rejects for ever the entries that its own snapshot covers") {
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

// Neither of these is for the bare library, which fails an assertion.

TEST_CASE("fault J: a malformed message is dropped, and changes nothing") {
  Twins twins(log_of(2));
  twins.mended.stand();
  twins.mended.take_effects();
  const auto appending = [](const Entry& entry) {
    return AppendEntries{.term = 3, .previous = {1, 1}, .entries = {entry}};
  };
  const std::vector<Member> voters = twins.mended.members();
  const Entry change = change_to(3, {member(1), member(2)});

  std::vector<RaftMessage> malformed{
      AppendEntries{.term = -1, .previous = {1, 1}},
      AppendEntries{.term = 3, .previous = {0, 0}},
      AppendEntries{.term = 3, .previous = {1, INT64_MAX}},
      appending(Entry{0, false, "of no term"}),
      appending(Entry{4, false, "of a later term"}),
      appending(change_to(3, {member(1, false)})),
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

}  // namespace
}  // namespace regent::quorum
