#pragma once

// The messages between brokers' quorum stores. Every broker connects to the voters. Only append
// fields and alternatives (see wire/packed.h).

#include "cluster/quorum/store_state.h"

namespace regent::quorum {

struct AppendEntries {
  Term term = 0;
  EntryId previous;
  Index committed = 0;
  std::vector<Entry> entries;
  REGENT_FIELDS(term, previous, committed, entries)
};

/// The reply to AppendEntries and to InstallSnapshot.
struct AppendResult {
  Term term = 0;
  Index rejected = 0;  ///< The index that did not match, or 0.
  Index last_index = 0;
  REGENT_FIELDS(term, rejected, last_index)
};

struct RequestVote {
  Term term = 0;
  EntryId log;
  bool pre_vote = false;
  bool disrupt_leader = false;  ///< The leader asked for this election, with TimeoutNow.
  REGENT_FIELDS(term, log, pre_vote, disrupt_leader)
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

/// Asks a follower whose log ends at `log` to start an election at once.
struct TimeoutNow {
  Term term = 0;
  EntryId log;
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

/// A command for the leader. It is refused unless the receiver leads in `term`, so that a delayed
/// request cannot take effect after its sender has given up on it.
struct Request {
  std::int64_t id = 0;
  Term term = 0;
  Command command;
  REGENT_FIELDS(id, term, command)
};

using ClientMessage = std::variant<Envelope, Request>;

/// What a broker without a log reports, so that the voters can check that they may found a quorum.
struct FoundingOffer {
  BrokerList voters;                    ///< Its controller.quorum.voters.
  std::string cluster_id;               ///< Of its log directories; empty if they are new.
  std::optional<std::uint32_t> import;  ///< The checksum of the metadata imported into it.
  REGENT_FIELDS(voters, cluster_id, import)
};

/// A broker's report of its own state. It is sent on every important change and several times a
/// second, without waiting for the disk. It steers timing and routing, never what is committed.
struct PeerState {
  BrokerId broker{};
  MemberId member{};
  UuidBits quorum;  ///< Zero while it has no log.
  Term term = 0;
  Role role = Role::follower;
  bool serving = false;  ///< It leads, and takes requests.
  bool writing = false;  ///< A slow write holds up its Raft messages.
  bool retired = false;
  std::string problem;  ///< Why it cannot store anything.
  EntryId log;
  std::vector<Member> members;
  Index applied = 0;
  Seat seat;  ///< As of `applied`.
  FoundingOffer offer;
  // Only the leader sets these two.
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
  StoreContents contents;  ///< Set only in the answer to a load.
  REGENT_FIELDS(id, refused, error, applied, seat, contents)
};

using ServerMessage = std::variant<PeerState, Answer>;

}  // namespace regent::quorum
