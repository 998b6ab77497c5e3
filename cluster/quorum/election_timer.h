#pragma once

#include "cluster/quorum/outlook.h"

namespace regent::quorum {

/// Decides when this voter stands, and when it passes the lead on. Raft is safe whenever that is,
/// and a pre-vote changes nothing while the others still hear a leader. So the voters need not
/// wait out a timeout once the leader is known to be gone: they stand in turn, at once.
class ElectionTimer {
 public:
  ElectionTimer(EventLoop& loop, Participant& participant, const Outlook& outlook,
                Duration election_timeout);

  /// After each Outlook::refresh().
  void review();
  void on_refused(const Endpoint& endpoint);
  /// See QuorumControl. `done` may run inside the call.
  void hand_over(Task done);

 private:
  const Member* followed_member() const;
  void weigh_presences();
  void schedule_candidacy();
  /// The voters that could be elected in this one's place.
  std::vector<Member> rivals() const;
  void advance_handover();
  void end_handover();

  EventLoop& loop_;
  Participant& participant_;
  const Outlook& outlook_;
  const Duration election_timeout_;

  Timer candidacy_;
  Duration backoff_{};
  Term term_ = 0;

  std::vector<Task> awaiting_handover_;
  Timer handover_deadline_;
  bool successor_asked_ = false;
};

}  // namespace regent::quorum
