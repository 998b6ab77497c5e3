#pragma once

#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "cluster/base/result.h"
#include "cluster/quorum/messages.h"

namespace regent::quorum {

class RaftNode;

/// One member's Raft, as a state machine with no I/O or clock. It is all that the rest of Regent
/// sees of libraft.
///
/// The library is told that every write is durable at once. The caller must make that true for
/// other members, by sending a message only after all updates taken with or before it are on disk.
class Consensus {
 public:
  /// None of these functions may call back into the Consensus.
  struct Host {
    /// Applies a committed command, once. It returns false for one that it cannot read, which stops
    /// later commands and snapshots.
    std::function<bool(EntryId at, ByteView command)> apply;
    /// Returns the applied state, for a snapshot.
    std::function<Bytes()> save;
    /// Replaces the applied state with a snapshot's.
    Callback<ByteView> restore;
    /// A message to a member that cannot be reached is not built.
    std::function<bool(const Member&)> can_reach;
    std::function<std::uint64_t()> random;
    Duration election_timeout = 1s;
    std::int64_t bytes_between_snapshots = 4 * mebibyte;
  };

  struct Outgoing {
    Member to;
    RaftMessage message;
  };
  struct Effects {
    std::vector<LogUpdate> updates;
    bool log_shrank = false;  ///< A snapshot has replaced entries, so a rewrite would free space.
    std::vector<Outgoing> messages;
  };

  /// Keeps `log` up to date, which must outlive it.
  Consensus(Member self, RaftLog& log, Host host);
  ~Consensus();
  Consensus(const Consensus&) = delete;
  Consensus& operator=(const Consensus&) = delete;

  Effects take_effects() { return std::exchange(effects_, {}); }
  /// Starts the library again from the log, as a follower that knows no leader.
  void restart();
  /// Makes the first snapshot of a new quorum. The log must be empty.
  void found(std::vector<Member> voters, Bytes state);

  void tick(Duration elapsed, bool may_campaign);
  /// Returns false if the message was dropped because no correct member would send it.
  bool receive(const Member& from, RaftMessage message);
  /// Needs is_established().
  EntryId propose(ByteView command);

  /// Starts a pre-vote now, if this member is a voter and knows no leader.
  void campaign();
  /// Call it when the leader is known to be gone, so that other members may have this one's vote.
  void forget_leader();
  /// Keeps a leader or follower from timing out while its messages wait for a slow disk.
  void count_as_heard(MemberId member);
  /// Asks a voter that has the whole log to start an election. This member is not established
  /// until it has been replaced or the election timeout has passed.
  void transfer_leadership(MemberId successor);

  /// True if it is established and no change of members is under way. The next three need that.
  bool can_change_members() const;
  /// Adds a member without a vote.
  void add(const Member& member);
  /// Gives a member its vote if it has caught up. Otherwise it starts copying the log to the
  /// member, and must be called again when can_change_members() is true again.
  void promote(MemberId member);
  /// `member` must be neither this one nor one of the last two voters.
  void remove(MemberId member);

  /// True once a leader has contradicted a committed entry. Nothing more may be called then.
  bool has_halted() const;
  Role role() const;
  /// True if it leads, takes proposals, and has applied everything that earlier leaders committed.
  bool is_established() const;
  MemberId leader() const;
  /// The members as of the last entry, whether or not that is committed.
  const std::vector<Member>& members() const;
  /// How far a member's log is known to match this leader's. It is 0 on a follower.
  Index matched(MemberId member) const;

 private:
  void receive_append(const Member& from, AppendEntries append);
  void receive_result(const Member& from, const AppendResult& result);
  void receive_vote_request(const Member& from, const RequestVote& request);
  void vote_as_non_voter(const Member& from, const RequestVote& request);
  void send_heartbeats();
  void reset_election_timer();
  void finish_step();

  const Member self_;
  RaftLog& log_;
  const Host host_;
  Effects effects_;
  std::unique_ptr<RaftNode> node_;

  Duration now_{};  ///< Only ticks move it, so a pause of this process causes no timeout.
  Duration last_heartbeat_{};
  Duration timer_start_{};  ///< When this member last heard a leader, led, voted or campaigned.
  Duration campaign_at_{};
  std::map<MemberId, Duration> followers_heard_at_;
};

}  // namespace regent::quorum
