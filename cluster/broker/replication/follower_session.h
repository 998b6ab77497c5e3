#pragma once

#include <deque>
#include <set>

#include "cluster/broker/peer_messages.h"
#include "cluster/broker/replication/partition_table.h"

namespace regent {

/// The leader's end of one follower's connection, for every partition that the two share.
class FollowerSession {
 public:
  /// `on_closed` should destroy the session.
  FollowerSession(BrokerContext& context, PartitionTable& table, IsrMember follower,
                  std::unique_ptr<Connection> connection, Task on_closed);

  /// False once the follower has been silent for too long.
  bool tick();

 private:
  struct Entry {
    peer::Position position;
    bool checked = false;  ///< The position matches our log, and the partition has been told.
    bool used = false;     ///< The position was answered; only watermarks follow until the next.
    bool queued = false;
    bool throttled = false;
    bool told_of_end = false;
    Offset watermark_sent = -1;
    Offset start_sent = 0;
    Offset held_sent = 0;
    Watch watch;
  };

  void on_frame(ByteView frame);
  void enqueue(const PartitionKey& key);
  void deliver();
  /// The partition, if this broker leads it in the position's epoch and knows this follower's run.
  Partition* led_partition(const Entry& entry) const;
  /// Sends epoch_ended when due: the follower may be the new leader, waiting for it to take over.
  void tell_if_epoch_ended(Entry& entry);
  void check(Entry& entry, Partition& partition);
  void serve(Entry& entry, Partition& partition);
  void serve_records(Entry& entry, Partition& partition);
  /// Whether the high watermark, log start or held_by_all has risen since it was last sent.
  static bool has_unsent_offsets(const Entry& entry, const Partition& partition);
  peer::PartitionData& add_outgoing(Entry& entry, Partition& partition,
                                    peer::PartitionDataKind kind);
  void wait_for_quota(const PartitionKey& key);
  void send_watermarks();
  void send_outgoing();

  BrokerContext& context_;
  PartitionTable& table_;
  const IsrMember follower_;
  std::unique_ptr<Connection> connection_;
  Task on_closed_;
  Duration silence_{};

  ByPartition<Entry> entries_;
  std::deque<PartitionKey> queue_;
  std::vector<PartitionKey> throttled_;
  std::set<PartitionKey> stale_watermarks_;
  std::vector<Bytes> records_;
  std::size_t record_bytes_ = 0;
  int new_partitions_ = 0;
  std::vector<peer::PartitionData> outgoing_;

  Deferred delivery_;
  Timer throttle_timer_;
  Timer watermark_timer_;
};

/// Fixed, because the two ends may be configured differently.
inline constexpr Duration replication_ping_interval = 500ms;

/// After this long without a frame, either end gives a replication connection up.
inline Duration replication_timeout(const BrokerSettings& settings) {
  return std::max(2 * settings.session_timeout, 4 * replication_ping_interval);
}

}  // namespace regent
