#pragma once

// What brokers' quorum stores say to each other. Every broker dials the voters. Only append fields
// and alternatives (see wire/packed.h).

#include "cluster/quorum/store_state.h"

namespace regent::quorum {

struct AppendEntries {
  Term term = 0;
  LogTip previous;
  Index committed = 0;
  std::vector<Entry> entries;
  REGENT_FIELDS(term, previous, committed, entries)
};

/// Answers InstallSnapshot too.
struct AppendResult {
  Term term = 0;
  Index rejected = 0;  ///< The index that did not match, or 0.
  Index last_index = 0;
  REGENT_FIELDS(term, rejected, last_index)
};

struct RequestVote {
  Term term = 0;
  LogTip log;
  bool pre_vote = false;
  bool at_leaders_wish = false;
  REGENT_FIELDS(term, log, pre_vote, at_leaders_wish)
};

struct VoteResult {
  Term term = 0;
  bool granted = false;
  bool pre_vote = false;
  REGENT_FIELDS(term, granted, pre_vote)
};

struct InstallSnapshot {
  Term term = 0;
  Snapshot snapshot;
  REGENT_FIELDS(term, snapshot)
};

/// Asks a follower whose log ends at `log` to stand for election at once.
struct TimeoutNow {
  Term term = 0;
  LogTip log;
  REGENT_FIELDS(term, log)
};

using RaftMessage =
    std::variant<AppendEntries, AppendResult, RequestVote, VoteResult, InstallSnapshot, TimeoutNow>;

/// Whether a correct member could have sent this to one that is in `own_term`. It checks the form
/// of the message, not whether what it says is true.
bool is_well_formed(const RaftMessage& message, Term own_term);

REGENT_ENUM(Role, follower, candidate, leader)

struct Envelope {
  UuidBits quorum;  ///< The sender's; zero while it has no log.
  Member from;
  MemberId to{};
  RaftMessage message;
  REGENT_FIELDS(quorum, from, to, message)
};

/// Refused unless the receiver leads in `term`, so that one held up on its way cannot land late.
struct Request {
  std::int64_t id = 0;
  Term term = 0;
  Command command;
  REGENT_FIELDS(id, term, command)
};

using FromDialler = std::variant<Envelope, Request>;

/// What a broker without a log brings to the founding of a quorum.
struct FoundingOffer {
  BrokerList voters;                    ///< Its controller.quorum.voters.
  std::string cluster_id;               ///< Of its log directories; empty if they are new.
  std::optional<std::uint32_t> import;  ///< The checksum of the metadata imported into it.
  REGENT_FIELDS(voters, cluster_id, import)
};

/// How a broker stands. It is sent on every change that matters and several times a second, and
/// never waits for the disk. It decides when and whom to ask, never what is committed.
struct Presence {
  BrokerId broker{};
  MemberId member{};
  UuidBits quorum;  ///< Zero while it has no log.
  Term term = 0;
  Role role = Role::follower;
  bool serving = false;  ///< It leads, and takes requests.
  bool writing = false;  ///< A slow write holds up its Raft messages.
  bool retired = false;
  std::string problem;  ///< Why it cannot store anything.
  LogTip log;
  std::vector<Member> members;
  Index applied = 0;
  Seat seat;  ///< As of `applied`.
  FoundingOffer offer;
  // Only from the leader.
  std::optional<QuorumStatus> status;
  std::optional<Duration> latency;
  REGENT_FIELDS(broker, member, quorum, term, role, serving, writing, retired, problem, log,
                members, applied, seat, offer, status, latency)
};

struct Answer {
  std::int64_t id = 0;
  bool refused = false;  ///< Nothing happened, and the next leader should be asked.
  std::optional<Error> error;
  Index applied = 0;
  Seat seat;
  StoreContents contents;  ///< For a load.
  REGENT_FIELDS(id, refused, error, applied, seat, contents)
};

using FromAcceptor = std::variant<Presence, Answer>;

}  // namespace regent::quorum
