#pragma once

#include <map>

#include "cluster/quorum/consensus.h"
#include "cluster/quorum/journal_writer.h"

namespace regent::quorum {

/// This broker's Raft, journal and copy of the metadata. Every broker has one, which stays empty
/// until it is made a voter.
class RaftReplica {
 public:
  struct Settings {
    VoterAddress self;
    Duration election_timeout{};
    std::int64_t bytes_between_snapshots = 0;
  };
  struct Handlers {
    std::function<bool(const Member&)> can_reach;
    std::function<void(const Endpoint&, Envelope)> send;
    /// Runs when something in state() may have changed.
    Task on_change;
    Callback<Error> on_unusable;
  };

  RaftReplica(EventLoop& loop, std::unique_ptr<Journal> journal, JournalContents contents,
              const Settings& settings, Handlers handlers);

  MemberId id() const { return contents_.member; }
  const RaftLog& log() const { return contents_.log; }
  const Consensus& consensus() const { return consensus_; }
  /// Leaves `offer` and `status` for QuorumView to fill in.
  PeerState state() const;
  bool is_writing() const { return writer_.writing_for().has_value(); }

  /// Every change goes through here, so that it is stored before anyone hears of it. Nothing is
  /// done while the disk is failing.
  void with_consensus(const std::function<void(Consensus&)>& action);
  void receive(Envelope envelope);
  /// `reply` runs once, perhaps inside the call. It must not call back.
  void perform(Request request, Callback<Answer> reply);
  /// Founds a quorum with the metadata that was imported into this journal, or with none.
  void found(std::vector<Member> voters);
  void tick(Duration elapsed);

  /// While set, a leader refuses requests.
  bool handing_over = false;
  /// Once set, this voter does not campaign.
  bool retired = false;

 private:
  struct Proposal {
    std::int64_t request = 0;
    Callback<Answer> reply;  ///< Empty if the proposal only measures the commit latency.
    Instant made;
  };

  Consensus::Host host(const Settings& settings);
  void apply(EntryId at, ByteView bytes);
  void restore(ByteView bytes);
  void abandon_proposals();
  void on_disk_problem_changed();
  void give_up(const Error& error);
  bool is_serving() const;

  EventLoop& loop_;
  Handlers handlers_;
  JournalContents contents_;
  const Member self_;
  StoreState state_;
  Index applied_ = 0;
  bool unusable_ = false;
  std::map<EntryId, Proposal> proposals_;
  std::optional<Duration> latency_;
  Instant measured_;
  JournalWriter writer_;
  Consensus consensus_;
};

}  // namespace regent::quorum
