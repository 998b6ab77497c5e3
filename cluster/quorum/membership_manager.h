#pragma once

#include "cluster/quorum/quorum_view.h"

namespace regent::quorum {

/// Makes the leader's changes of members, one at a time. A new leader can continue from the member
/// list alone: a member without a vote is joining, and one whose address answers under another id
/// has been wiped.
class MembershipManager {
 public:
  MembershipManager(EventLoop& loop, RaftReplica& replica, const QuorumView& view,
                    PeerConnections& peers);

  /// See QuorumControl. `done` may run inside the call.
  void add(const VoterAddress& voter, Callback<Status> done);
  void remove(BrokerId broker, Callback<Status> done);
  /// Call it after each QuorumView::refresh().
  void review();

 private:
  struct VoterChange {
    bool adds = false;
    VoterAddress voter;
    Callback<Status> done;
    bool begun = false;
    Timer deadline;
  };

  void begin_change(VoterChange change);
  void advance_change(const std::vector<Member>& members);
  void finish_change(const Status& status);
  void fail_change(std::string_view why);
  void admit_joining(const std::vector<Member>& members);
  bool remove_member(const Member& member, const std::vector<Member>& members);

  EventLoop& loop_;
  RaftReplica& replica_;
  const QuorumView& view_;
  PeerConnections& peers_;
  std::optional<VoterChange> change_;
};

}  // namespace regent::quorum
