#pragma once

#include "cluster/quorum/election_timer.h"
#include "cluster/quorum/health_monitor.h"
#include "cluster/quorum/leader_client.h"
#include "cluster/quorum/membership_manager.h"

namespace regent::quorum {

/// The parts of one broker's quorum store, wired together. Every event schedules a review, in
/// which the view is refreshed and each part then acts on it.
class QuorumNode {
 public:
  struct Parts {
    Network& network;
    Bytes greeting;
    std::unique_ptr<Journal> journal;
    JournalContents contents;
    RaftReplica::Settings settings;
    std::vector<VoterAddress> configured;
    FoundingOffer offer;
  };

  QuorumNode(EventLoop& loop, Parts parts);

  void start(MetadataStore::Handlers handlers);
  /// See LeaderClient::submit().
  void submit(Command command, Callback<Result<Answer>> done);
  void retire();

  bool leads() const;
  const StoreHealth& health() const { return monitor_.health(); }
  PeerConnections& peers() { return peers_; }
  ElectionTimer& elections() { return elections_; }
  MembershipManager& membership() { return membership_; }

 private:
  PeerConnections::Handlers peer_handlers();
  RaftReplica::Handlers replica_handlers();
  void tick();
  void review();
  /// Founds the quorum if this broker is the one to do so. Returns why there is none yet.
  std::optional<Error> review_founding();
  void publish_state();
  void publish_seat();
  void tolerate_slow_disks();

  EventLoop& loop_;
  const Duration tick_interval_;
  MetadataStore::Handlers handlers_;
  Deferred review_;
  Lifetime lifetime_;

  PeerConnections peers_;
  RaftReplica replica_;
  QuorumView view_;
  ElectionTimer elections_;
  MembershipManager membership_;
  LeaderClient client_;
  HealthMonitor monitor_;

  Timer tick_timer_;
  std::int64_t ticks_ = 0;
  std::optional<PeerState> published_;  ///< Reset when the next report is due.
  std::optional<Seat> seat_;
  Index seat_as_of_ = 0;
  bool led_ = false;
  bool import_passed_over_ = false;
};

}  // namespace regent::quorum
