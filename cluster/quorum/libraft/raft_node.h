#pragma once

#include <deque>

#include "cluster/quorum/consensus.h"
#include "cluster/quorum/libraft/raft_values.h"

namespace regent::quorum {

/// One run of the library, on our own raft_io: writes go to `log` and `effects`, and every request
/// has completed by the time a call here returns. So the library never has I/O in flight or sees
/// it fail, which is where most of its known faults lie. The rest are left to Consensus.
class RaftNode {
 public:
  RaftNode(const Member& self, RaftLog& log, Consensus::Effects& effects,
           const Consensus::Host& host);
  ~RaftNode();
  RaftNode(const RaftNode&) = delete;
  RaftNode& operator=(const RaftNode&) = delete;

  raft& core() { return core_; }
  /// For the one change of members that may be under way.
  raft_change* change() { return &change_; }
  raft_time now() const { return now_; }

  void tick(Duration elapsed);
  void deliver(const Member& from, const RaftMessage& message);
  void propose(ByteView command);
  /// Completes what a direct call to the library has asked for.
  void complete_io();

 private:
  void provide_storage();
  void provide_surroundings();
  void provide_state_machine();
  void record(LogUpdate update);
  int send(raft_io_send* request, const raft_message& message, raft_io_send_cb done);
  bool snapshot_is_due() const;

  RaftLog& log_;
  Consensus::Effects& effects_;
  const Consensus::Host& host_;

  raft_io io_{};
  raft_fsm machine_{};
  raft_change change_{};
  raft core_{};
  raft_io_tick_cb on_tick_ = nullptr;
  raft_io_recv_cb on_message_ = nullptr;
  std::deque<Task> completions_;
  /// Only ticks move it, so a pause is no timeout. The library takes time 0 for long ago.
  raft_time now_ = 1'000'000'000;
  std::int64_t bytes_since_snapshot_ = 0;
};

}  // namespace regent::quorum
