#pragma once

#include "cluster/quorum/calls.h"
#include "cluster/quorum/election_timer.h"
#include "cluster/quorum/health_watch.h"
#include "cluster/quorum/steward.h"

namespace regent::quorum {

/// The parts of one broker's quorum store, wired together. Whatever happens leads to one review,
/// in which each part looks at the outlook and does what is due.
class QuorumNode {
 public:
  struct Parts {
    Network& network;
    Bytes greeting;
    std::unique_ptr<Journal> journal;
    JournalContents contents;
    Participant::Settings settings;
    std::vector<VoterAddress> configured;
    FoundingOffer offer;
  };

  QuorumNode(EventLoop& loop, Parts parts);

  void start(MetadataStore::Handlers handlers);
  /// See Calls::submit().
  void submit(Command command, Callback<Result<Answer>> done);
  void retire();

  bool leads() const;
  const StoreHealth& health() const { return watch_.health(); }
  Links& links() { return links_; }
  ElectionTimer& elections() { return elections_; }
  Steward& steward() { return steward_; }

 private:
  Links::Handlers link_handlers();
  Participant::Handlers participant_handlers();
  void tick();
  void review();
  /// Founds the quorum if that falls to this broker. Yields why none is founded yet.
  std::optional<Error> review_founding();
  void publish_presence();
  void publish_seat();
  void excuse_writers();

  EventLoop& loop_;
  const std::vector<VoterAddress> configured_;
  const Duration tick_interval_;
  MetadataStore::Handlers handlers_;
  Deferred review_;
  Lifetime lifetime_;

  Links links_;
  Participant participant_;
  Outlook outlook_;
  ElectionTimer elections_;
  Steward steward_;
  Calls calls_;
  HealthWatch watch_;

  Timer tick_timer_;
  std::int64_t ticks_ = 0;
  std::optional<Presence> published_;  ///< None when it is due again.
  std::optional<Seat> seat_;
  Index seat_as_of_ = 0;
  bool led_ = false;
  bool import_passed_over_ = false;
};

}  // namespace regent::quorum
