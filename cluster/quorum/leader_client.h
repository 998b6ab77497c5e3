#pragma once

#include <map>

#include "cluster/quorum/quorum_view.h"

namespace regent::quorum {

/// Sends this broker's commands to the leader, which may be this broker. They go one at a time,
/// which keeps their order across a change of leader.
class LeaderClient {
 public:
  LeaderClient(EventLoop& loop, RaftReplica& replica, const QuorumView& view,
               PeerConnections& peers);

  /// `done` runs on a later turn of the loop, with MetadataStore's errors.
  void submit(Command command, Callback<Result<Answer>> done);
  /// Call it after each QuorumView::refresh().
  void review();
  void on_answer(Answer answer);
  void on_peer_closed(const Endpoint& endpoint);
  /// Fails the commands that have not been sent yet.
  void refuse_waiting(const Error& error);

  /// True while a claim of the controller's seat has not been answered.
  bool is_claiming() const { return claims_ > 0; }

 private:
  struct Call {
    Command command;
    Callback<Result<Answer>> done;
    Timer deadline;
  };
  /// The oldest call, once it has been sent to a leader.
  struct Sent {
    std::int64_t call = 0;
    std::int64_t request = 0;
    QuorumView::Leader to;
  };

  void send_first();
  void fail_as_unknown(std::string_view why);
  void expire(std::int64_t call);
  void finish(std::int64_t call, Result<Answer> outcome);

  EventLoop& loop_;
  RaftReplica& replica_;
  const QuorumView& view_;
  PeerConnections& peers_;
  std::map<std::int64_t, Call> calls_;
  std::int64_t last_id_ = 0;
  std::optional<Sent> sent_;
  int claims_ = 0;
  Deferred send_next_;
  Lifetime lifetime_;
};

}  // namespace regent::quorum
