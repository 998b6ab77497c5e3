#pragma once

#include <optional>
#include <vector>

#include "cluster/controller/reports.h"
#include "cluster/model/metadata.h"

namespace regent {

/// Time for which a broker's event loop has been running. It stands still while the broker is
/// frozen or stalled, so that a slow leader never takes its own pause for its followers' lag.
using AwakeTime = Duration;

/// What a leader knows of its followers during one leader epoch, and what follows from that: how
/// far the high watermark may rise, and which ISR to ask the controller for.
class LeaderState {
 public:
  LeaderState(const PartitionState& partition, Offset log_end, AwakeTime now);

  /// Where this epoch began. Until the high watermark gets here, the true one may be higher.
  Offset epoch_start() const { return epoch_start_; }

  /// Takes a later state of the same epoch. A new version settles the open proposal.
  void update(const PartitionState& partition, AwakeTime now);
  /// Call just before appending at `log_end`.
  void on_append(Offset log_end, AwakeTime now);
  /// The follower holds, durably enough, everything below `offset`, and it matches our log.
  void on_fetch(IsrMember follower, Offset offset, Offset log_end, AwakeTime now);
  /// The follower has deleted everything below `start`.
  void on_start(BrokerId follower, Offset start);
  /// Notes that the follower is waiting for this leader's disk, which must not count as its lag.
  void on_read_pending(BrokerId follower);
  /// Restarts the lag timer of the followers that were waiting for the disk.
  void on_readable(AwakeTime now);

  /// How far the high watermark may rise. Nothing while the ISR is below min ISR, or a confirmed or
  /// proposed member has not been heard from.
  std::optional<Offset> replicated_up_to(Offset own_end) const;
  bool isr_is_level(Offset log_end) const;
  /// None until it has fetched in this epoch.
  std::optional<Offset> end_of(BrokerId follower) const;
  /// The lowest log start among confirmed and proposed members.
  Offset low_watermark(Offset own_start) const;

  // Each opens a proposal if one is called for and none is open, and says whether it did.

  /// `fetched` may join once it reaches the high watermark. Any other follower must be at the log
  /// end, because its position may be the very one for which it was dropped.
  bool propose_joins(const Metadata& metadata, std::optional<BrokerId> fetched,
                     Offset high_watermark, Offset log_end);
  bool propose_drops(Offset log_end, AwakeTime now, Duration longest_lag);
  /// The open proposal, to be sent again on every new session with the controller.
  std::optional<IsrProposal> proposal(const PartitionKey& key) const;

 private:
  struct Follower {
    BrokerId broker{};
    Incarnation incarnation{};
    Offset start = 0;
    std::optional<Offset> end;
    AwakeTime caught_up{};
    /// The leader's log end at the previous fetch. Reaching it proves it was caught up as of then.
    Offset chased_end = 0;
    AwakeTime chased_since{};
    bool awaits_read = false;
    bool in_isr = false;
    bool proposed = false;
    /// The incarnation proposed. A later one, with an empty log, may fetch while that is open.
    Incarnation proposed_as{};
  };

  void open_proposal();

  BrokerId leader_;
  Offset epoch_start_;
  PartitionVersion version_;
  bool meets_min_isr_ = false;
  bool proposal_open_ = false;
  std::vector<Follower> followers_;
};

}  // namespace regent
