#pragma once

#include "cluster/quorum/peer_connections.h"
#include "cluster/quorum/raft_replica.h"

namespace regent::quorum {

/// This broker's view of the quorum, from its own replica and the states that its peers report.
class QuorumView {
 public:
  struct Leader {
    VoterAddress address;
    Term term = 0;
    bool serving = false;
    std::optional<Duration> latency;
  };
  struct Founding {
    BrokerId founder{};
    std::vector<Member> voters;
  };

  QuorumView(std::vector<VoterAddress> configured, FoundingOffer offer, const RaftReplica& replica,
             PeerConnections& peers);

  /// Updates the view. It keeps connections to the members, and to the configured voters while
  /// there is no leader.
  void refresh();

  const PeerState& own() const { return own_; }
  /// Returns null if the voter is silent, or another broker or quorum answers at its address.
  const PeerState* state_of(const VoterAddress& voter) const;
  /// The states of all brokers of this quorum that are heard, this one included.
  std::vector<const PeerState*> all_states() const;
  const std::optional<Leader>& leader() const { return leader_; }
  bool is_founded() const { return !members_.empty(); }
  /// The leader's account of the voters, or this broker's own if there is no leader.
  const QuorumStatus& status() const { return status_; }
  /// How long it is since this broker last heard a majority.
  Duration majority_silence() const;
  /// Says who should found a quorum, or why nobody may. Every configured voter must answer and have
  /// no log, since a mere majority could be the wiped voters of a quorum that still exists.
  Result<Founding> plan_founding() const;

 private:
  bool is_foreign(const PeerState& state) const;
  void find_leader_and_members();
  VoterStatus observe(const Member& member) const;
  QuorumStatus observe() const;

  const std::vector<VoterAddress> configured_;
  const FoundingOffer offer_;
  const RaftReplica& replica_;
  PeerConnections& peers_;

  PeerState own_;
  UuidBits quorum_;  ///< The first quorum that this broker met. It ignores any other.
  std::optional<Leader> leader_;
  std::vector<Member> members_;
  EntryId members_as_of_;
  QuorumStatus status_;
};

}  // namespace regent::quorum
