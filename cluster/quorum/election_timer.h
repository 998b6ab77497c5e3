#pragma once

#include "cluster/quorum/quorum_view.h"

namespace regent::quorum {

/// Decides when this voter campaigns, and when it transfers its leadership. Raft is safe whenever
/// an election starts, and a pre-vote fails while the others still hear a leader. So once the
/// leader is known to be gone, the voters campaign in turn without waiting for a timeout.
class ElectionTimer {
 public:
  ElectionTimer(EventLoop& loop, RaftReplica& replica, const QuorumView& view,
                Duration election_timeout);

  /// Call it after each QuorumView::refresh().
  void review();
  /// The process there refuses connections or is frozen. If it led, an election is due.
  void on_gone(const Endpoint& endpoint);
  /// See QuorumControl. `done` may run inside the call.
  void hand_over(Task done);

 private:
  const Member* followed_member() const;
  void forget_deposed_leader();
  void schedule_candidacy();
  /// The voters that could be elected in this one's place.
  std::vector<Member> eligible_voters() const;
  void advance_handover();
  void end_handover();

  EventLoop& loop_;
  RaftReplica& replica_;
  const QuorumView& view_;
  const Duration election_timeout_;

  Timer candidacy_;
  Duration backoff_{};
  Term term_ = 0;

  std::vector<Task> awaiting_handover_;
  Timer handover_deadline_;
  bool successor_asked_ = false;
};

}  // namespace regent::quorum
