#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "cluster/base/result.h"
#include "cluster/quorum/raft_messages.h"

namespace regent::quorum {

class RaftNode;

REGENT_ENUM(Role, follower, candidate, leader)

/// One member's Raft, as a state machine with no I/O or clock. This is all that the rest of Regent
/// sees of libraft; libraft/ has the implementation.
///
/// To the library every write is durable at once. The caller makes that true for everyone else, by
/// sending each message only after all the updates taken with it, or before it, are on disk.
class Consensus {
 public:
  /// None of these may call back into the Consensus.
  struct Host {
    /// A command has been committed. After restore() the ones that follow come again.
    /// False, for one that cannot be read, keeps any snapshot from passing it.
    std::function<bool(LogTip at, ByteView command)> apply;
    std::function<Bytes()> save;
    Callback<ByteView> restore;
    /// Whether a message for this member is worth making.
    std::function<bool(const Member&)> can_reach;
    std::function<std::uint64_t()> random;
    /// A leader that has been silent for this long is given up.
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
  /// Starts again from the log, as a follower.
  void restart();
  /// Only with an empty log.
  void found(std::vector<Member> voters, Bytes state);

  void tick(Duration elapsed, bool may_stand);
  /// False if it was dropped, because no working member would send it.
  bool receive(const Member& from, RaftMessage message);
  /// Only on the leader.
  LogTip propose(ByteView command);

  /// Starts a pre-vote now, if this member votes and knows of no leader.
  void stand();
  /// The leader is known to be gone, so others may have this member's vote.
  void forget_leader();
  /// Counts as a message from the leader or a follower that is silent only while it writes.
  void excuse_silence(MemberId member);
  /// Has a follower with the whole log stand for election. Propose nothing meanwhile.
  void pass_lead_to(const Member& successor);

  /// It leads, and every earlier change of members has ended. The next three need that.
  bool can_change_members() const;
  void add(const Member& member);
  /// Copies the log to a member and then lets it vote, or gives up after a while.
  void promote(MemberId member);
  /// Neither this member, nor one of the last two voters.
  void remove(MemberId member);

  /// The library has met what Raft rules out, and will do nothing more.
  bool has_halted() const;
  Role role() const;
  /// It leads, and has applied everything that earlier leaders committed.
  bool is_established() const;
  MemberId leader() const;
  Index committed() const;
  /// As the latest entry has them, committed or not.
  std::vector<Member> members() const;
  /// Only on the leader: how far a member's log is known to match, or 0.
  Index matched(MemberId member) const;

 private:
  void record(LogUpdate update);
  void settle();
  bool screen(const Member& from, const RaftMessage& message);
  void cut_conflicts(const RaftMessage& message);
  void heed_rejection(MemberId from, const AppendResult& result);

  const Member self_;
  RaftLog& log_;
  const Host host_;
  Effects effects_;
  std::unique_ptr<RaftNode> node_;
};

}  // namespace regent::quorum
