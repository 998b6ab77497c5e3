#pragma once

// Chooses the throttle of running moves from one snapshot after another. docs/reassignment.md gives
// the rules. It keeps nothing that must outlast a process: a new one starts from the starting rate.

#include "admin/snapshot/snapshot.h"
#include "cluster/base/bytes.h"

namespace regent {

REGENT_ENUM(ThrottleReason, start, write_rate, healthy, isr_shrank, below_min_isr, recovered)

struct ThrottleChange {
  std::int64_t rate = 0;
  ThrottleReason reason = ThrottleReason::start;
  std::string message;  ///< As in "the ISR of orders-0 shrank".
  REGENT_FIELDS(rate, reason, message)
};

class AutoThrottle {
 public:
  /// What the first copies may use, beside what producers write to their partitions.
  static constexpr std::int64_t starting_rate = 10 * mebibyte;
  /// Neither kind of cluster takes a throttle of zero.
  static constexpr std::int64_t paused_rate = 1024;

  /// Takes the partitions' write rates from `measured`. Where it has none, or later snapshots show
  /// a leader growing faster, those count.
  explicit AutoThrottle(const Snapshot& measured);

  /// Gives the new rate, if it changes. `snapshot` must have statuses. `starting` are the moves of
  /// `plan` that the caller will start next, unless this pauses.
  std::optional<ThrottleChange> update(const Snapshot& snapshot,
                                       const std::vector<Assignment>& plan,
                                       const std::vector<Assignment>& starting, Instant now);

  /// Bytes a second, for every broker and both directions.
  std::int64_t rate() const { return paused_ ? paused_rate : rate_; }
  /// While paused, no move should be started.
  bool is_paused() const { return paused_; }

 private:
  using Replica = std::pair<TopicPartition, BrokerId>;
  /// A broker, and whether the bytes go into it.
  using Direction = std::pair<BrokerId, bool>;
  using Targets = std::map<TopicPartition, const BrokerList*>;

  struct Health {
    std::vector<TopicPartition> shrunk;         ///< Since the last snapshot.
    std::vector<TopicPartition> below_min_isr;  ///< Empty if a pause would keep an ISR short.
    bool is_catching_up = false;
  };
  struct Writes {
    std::int64_t rate = 0;
    Direction where;
  };

  Health read_health(const Snapshot& snapshot, const Targets& targets);
  void count_copied(const Snapshot& snapshot, const Targets& targets);
  std::int64_t write_rate_of(const Snapshot& snapshot, const TopicPartition& name) const;
  Writes busiest_writes(const Snapshot& snapshot, const Targets& targets,
                        const std::vector<Assignment>& starting) const;
  bool may_rise(const Health& health, std::int64_t writes, Instant now);
  void hold(Instant now, Duration span);

  std::map<TopicPartition, std::int64_t> measured_writes_;
  std::map<TopicId, std::vector<BrokerList>> isrs_;
  std::set<Replica> dropped_;                 ///< Left an ISR, and are not back yet.
  std::map<Replica, std::int64_t> copies_;    ///< The size of each unfinished copy.
  std::map<Direction, std::int64_t> copied_;  ///< Bytes, since `counted_since_`.
  Instant counted_since_;
  Instant next_rise_;
  Instant next_halving_;
  std::int64_t rate_ = starting_rate;
  bool has_started_ = false;
  bool has_halved_ = false;
  bool paused_ = false;
};

}  // namespace regent
