#pragma once

#include "cluster/quorum/links.h"
#include "cluster/quorum/participant.h"

namespace regent::quorum {

/// What this broker makes of the quorum, from its own part and the presences that it hears.
class Outlook {
 public:
  struct Leader {
    VoterAddress address;
    Term term = 0;
    bool serving = false;
    std::optional<Duration> latency;
  };

  Outlook(std::vector<VoterAddress> configured, FoundingOffer offer, const Participant& participant,
          Links& links);

  /// Takes in the news, and keeps dialling whoever matters.
  void refresh();

  const Presence& own() const { return own_; }
  /// Null if it is silent, or if another broker or a member of another quorum answers there.
  const Presence* presence_of(const VoterAddress& voter) const;
  /// Every presence of this quorum, this broker's own too.
  std::vector<const Presence*> all_presences() const;
  const std::optional<Leader>& leader() const { return leader_; }
  bool is_founded() const { return !members_.empty(); }
  /// As the leader sees it, or else this broker.
  const QuorumStatus& status() const { return status_; }
  /// How long it is since this broker last heard a majority.
  Duration majority_silence() const;

 private:
  bool is_foreign(const Presence& presence) const;
  void find_leader_and_members();
  VoterStatus observe(const Member& member) const;
  QuorumStatus observe() const;

  const std::vector<VoterAddress> configured_;
  const FoundingOffer offer_;
  const Participant& participant_;
  Links& links_;

  Presence own_;
  UuidBits quorum_;  ///< The first one met, and from then on the only one.
  std::optional<Leader> leader_;
  std::vector<Member> members_;
  LogTip members_as_of_;
  QuorumStatus status_;
};

}  // namespace regent::quorum
