#pragma once

#include <memory>

#include "cluster/broker/context.h"
#include "cluster/broker/replication/watchers.h"
#include "cluster/log/log.h"
#include "cluster/replica/rates.h"

namespace regent {

/// What a partition needs from the broker around it. None of these calls back into the partition.
class PartitionHost {
 public:
  virtual ~PartitionHost() = default;
  virtual void report(Report report) = 0;
  virtual void wake_watchers(const PartitionKey& partition) = 0;
  /// The partition's leader may have changed, or a sync that delayed its fetch has ended.
  virtual void refresh_fetching(const PartitionKey& partition) = 0;
  /// Asks the host to call Partition::tick() until it returns false.
  virtual void start_ticking(const PartitionKey& partition) = 0;
  /// Asks the host to call Partition::trim().
  virtual void trim_soon(const PartitionKey& partition) = 0;
  /// Asks the host to check whether the partition's handover can now finish.
  virtual void advance_handover(const PartitionKey& partition) = 0;
  virtual void on_disk_full() = 0;
};

/// This broker's replica of one partition: its log, and its part as leader or follower.
class Partition {
 public:
  Partition(BrokerContext& context, PartitionHost& host, PartitionKey key, std::string topic,
            Log& log);
  ~Partition();

  const PartitionKey& key() const { return key_; }
  TopicPartition name() const { return {topic_, key_.index}; }
  const PartitionState& state() const { return state_; }
  const TopicSettings& settings() const { return *settings_; }
  Log& log() { return log_; }
  const Log& log() const { return log_; }
  ReplicaStatus status() const;

  /// Applies the controller's latest state. With `new_session`, sends its reports again.
  void update(const PartitionState& state, std::shared_ptr<const TopicSettings> settings,
              bool new_session);
  /// Looks for lagging followers and, when `report_watermark`, reports an at-risk high watermark.
  bool tick(bool report_watermark);

  /// Until the next epoch, a leader takes no records and only serves its followers. See Handovers.
  void begin_handover();
  bool is_in_handover() const { return in_handover_; }

  /// A leader deletes what has expired, and a follower only what its leader has deleted.
  void trim();
  /// Whether a replica's broker has a full disk, which retention must then relieve without delay.
  bool needs_room() const;
  /// Deletes the records below `offset`, or below the high watermark if that is lower.
  Status delete_below(Offset offset);
  /// As Log::compact, by the topic's settings.
  bool compact(Task done);
  /// The offset that every replica is known to have reached; 0 while any is out of sync.
  Offset held_by_all() const;

  // As leader.

  bool is_leader() const { return serves_followers() && !in_handover_; }
  bool serves_followers() const { return leader_.has_value(); }
  /// The epoch in which this unbroken leadership began. While it is unchanged, no append is cut.
  std::optional<LeaderEpoch> tenure() const { return tenure_; }
  /// False until the high watermark is known to be as high as any earlier leader's.
  bool watermark_is_settled() const { return log_.high_watermark() >= leader_->epoch_start(); }
  /// The log's end, or less while the flush policy wants the rest synced first.
  Offset durable_end() const;
  Result<Appended> append(std::span<char> batch);
  /// Where the follower's log stops agreeing with this one, if it does.
  std::optional<LogEnd> divergence(const LogEnd& follower) const;
  /// Whether an ISR or ELR member has yet to fetch in this epoch, and so may have a longer log.
  bool may_have_longer_replica() const;
  void on_fetch(IsrMember follower, Offset offset);
  void on_follower_start(BrokerId follower, Offset start);
  /// No in-sync replica serves a record below this.
  Offset low_watermark() const { return leader_->low_watermark(log_.start_offset()); }
  std::optional<Offset> follower_end(BrokerId follower) const { return leader_->end_of(follower); }
  void on_read_pending(BrokerId follower) { leader_->on_read_pending(follower); }

  // As follower.

  std::optional<BrokerId> leader_to_follow() const;
  /// Whether the leader has said that it will send nothing more in this epoch.
  bool leader_has_left() const { return leader_has_left_; }
  void on_leader_left();
  Status append_replicated(ByteView batches, Offset leader_end);
  void follow_marks(Offset leader_watermark, Offset leader_start, Offset held_by_all);
  /// Discards a log that ends before the leader's log start, and restarts it from `summary`.
  Status restart_after(ByteView summary);
  /// Cuts what the leader does not have, given its answer from divergence().
  Status cut_to(const LogEnd& leader);

 private:
  void delay_stricter_cleanup(const Cleanup& cleanup);
  void take_role(bool new_epoch);
  void send_reports();
  bool is_released() const;
  bool is_relied_on() const;
  bool repair_if_released();
  void restart_overruled_copy();
  void advance_watermark();
  void propose_joins(std::optional<BrokerId> fetched);
  void after_append(const Status& outcome, std::size_t bytes);
  void sync_if_due();
  void sync();
  void on_damaged();
  bool watermark_at_risk() const;
  void keep_ticking();

  BrokerContext& context_;
  PartitionHost& host_;
  const PartitionKey key_;
  const std::string topic_;
  Log& log_;
  PartitionState state_;
  std::shared_ptr<const TopicSettings> settings_;

  std::optional<LeaderState> leader_;
  std::optional<LeaderEpoch> tenure_;
  /// The epoch in which the log was found damaged. It neither leads nor follows until it is cut.
  std::optional<LeaderEpoch> damaged_in_;
  std::optional<LeaderEpoch> loss_seen_;  ///< The lossy epoch when it last began to follow.
  bool must_restart_ = false;  ///< It follows nobody until there is room to set its log aside.
  // As last reported by the leader of this epoch.
  Offset leader_start_ = 0;
  Offset held_by_all_ = 0;
  bool leader_has_left_ = false;
  bool in_handover_ = false;
  // A setting that deletes more takes effect one check interval late, so a mistake can be undone.
  AwakeTime retention_from_{};
  AwakeTime compaction_from_{};
  RateMeter append_rate_;
  Timer flush_timer_;
  bool syncing_ = false;
  bool ticking_ = false;
  Lifetime lifetime_;
};

/// Truncates `log`. With `set_aside_for`, saves the cut records to a file and reports that.
Status truncate_and_report(Log& log, const TopicPartition& name, Offset offset,
                           std::optional<Reason> set_aside_for, PartitionHost& host);

}  // namespace regent
