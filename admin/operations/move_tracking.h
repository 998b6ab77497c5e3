#pragma once

// Kafka runs every move at once, and forgets it. These are the pure decisions of whoever paces its
// moves: a command in the foreground, or the jobs of `regent serve`.

#include "admin/snapshot/snapshot.h"

namespace regent {

/// How long a broker may go on showing what the controller has changed.
inline constexpr Duration metadata_lag_allowed = 10s;

/// `in_doubt`: the controller no longer lists the move, but the broker does not yet show whether it
/// finished or was cancelled. `diverged`: the partition is neither at its target nor headed there.
REGENT_ENUM(MoveStage, waiting, moving, in_doubt, done, diverged, gone)

struct TrackedMove {
  Assignment line;
  std::optional<BrokerList> from;      ///< The replicas when the move was first seen.
  std::optional<BrokerList> replaces;  ///< Where the partition was moving then, if anywhere.
  MoveStage stage = MoveStage::waiting;
  Instant doubt_until;

  bool has_ended() const { return stage >= MoveStage::done; }
  /// Updates the stage from the partition's state, which is null if it does not exist. Only a move
  /// that the caller `will_start` can go on waiting.
  void observe(const PartitionState* state, Instant now, bool will_start);
};

/// Whether the replicas are as Kafka lists them during this move: the target, then the replicas
/// being removed. If none is removed, the move runs until the new replicas are in sync.
bool looks_mid_move(const PartitionState& state, const BrokerList& from, const BrokerList& target);

/// The rate that an earlier run gave this move, if it is running and still listed as throttled.
std::optional<std::int64_t> throttle_in_force(const Metadata& metadata, const Assignment& line);

/// Counts the copies into each broker, since a job's limit is on those, whoever started them.
class CopySlots {
 public:
  /// With `throttled`, a target that does not answer is as good as down: it cannot be given a rate.
  CopySlots(const Snapshot& snapshot, std::int32_t most, bool throttled);

  bool has_room(const PartitionState& state, const BrokerList& target) const;
  void take(const PartitionState& state, const BrokerList& target);

 private:
  std::int32_t most_;
  BrokerList up_;
  std::map<BrokerId, std::int32_t> copies_;
};

/// Anyone may overwrite or remove a throttle on Kafka. This notices, from one snapshot after
/// another.
class ThrottleWatch {
 public:
  /// Whether the running moves of `plan` need their `rate` set again: one of them has lost it or
  /// has a higher one, or others' moves have begun or ended on the same brokers. A rate that
  /// someone has lowered is no cause, so two runs never undo each other in turn.
  bool needs_renewal(const Snapshot& snapshot, const std::vector<Assignment>& plan,
                     std::int64_t rate, Instant now);

 private:
  std::vector<TopicPartition> other_moves_;
  Instant next_repair_;
};

}  // namespace regent
