#pragma once

#include "cluster/quorum/consensus.h"

// raft.h defines structs inside its static assertions, which only C allows, so they are left out.
// The standard headers that it includes have been read by now.
#pragma GCC diagnostic push
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wkeyword-macro"
#endif
#define static_assert(...) static_assert(true)
extern "C" {
#include <raft.h>
}
#undef static_assert
#pragma GCC diagnostic pop

namespace regent::quorum {

/// Makes the entry that replaces the members.
Entry change_of_members(Term term, const std::vector<Member>& members);

/// libraft's step interface in Regent's types, with none of the workarounds that Consensus adds.
/// Each call passes one event to raft_step() and carries out its updates before it returns: writes
/// go to `log` and `effects` and are reported as durable, and committed commands go to `host`.
class RaftNode {
 public:
  /// `log`, `effects` and `host` must outlive it.
  RaftNode(Member self, RaftLog& log, Consensus::Effects& effects, const Consensus::Host& host);
  ~RaftNode();
  RaftNode(const RaftNode&) = delete;
  RaftNode& operator=(const RaftNode&) = delete;

  /// Discards the library's volatile state, as a crash would. What has been applied stays applied.
  void restart();
  /// Moves the library's clock on and fires its timeout. A leader then sends heartbeats.
  void time_out(Duration elapsed);
  void receive(const Member& from, const RaftMessage& message);
  // These three are for a leader that is not transferring its leadership.
  void submit(const Entry& entry);
  void catch_up(MemberId member);
  void transfer(MemberId successor);

  /// Changes the log. The library learns of that only at the next restart().
  void record(LogUpdate update);
  void send(Member to, RaftMessage message);

  bool has_halted() const { return halted_; }
  Index applied() const { return applied_; }
  /// As of the last entry in the log.
  const Membership& membership() const { return membership_; }
  Role role();
  bool is_voter();
  MemberId leader();
  bool is_transferring() const;
  Index matched(MemberId member) const;
  /// One of libraft's RAFT_CATCH_UP values.
  int catch_up_status(MemberId member) const;

 private:
  void start();
  /// `install` is the received message, if the event is one that offers a snapshot.
  void step(raft_event event, const InstallSnapshot* install = nullptr);
  void store_entries(const raft_update& update);
  void store_snapshot(const Snapshot& snapshot);
  RaftMessage from_library(const raft_message& message) const;
  void restore_snapshot();
  void apply_committed();
  void take_snapshot();

  const Member self_;
  RaftLog& log_;
  Consensus::Effects& effects_;
  const Consensus::Host& host_;

  raft raft_{};
  raft_time now_ = 1;
  bool halted_ = false;
  Membership membership_;
  /// The highest commit index of this run of the library. The library's own can move backwards.
  Index committed_ = 0;
  /// Above committed_ after a restart, until a leader has been heard.
  Index applied_ = 0;
  std::int64_t bytes_since_snapshot_ = 0;
};

}  // namespace regent::quorum
