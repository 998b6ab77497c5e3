#pragma once

#include <deque>

#include "cluster/broker/peer_messages.h"
#include "cluster/broker/replication/partition_table.h"

namespace regent {

/// A follower's one connection to one leader, for every partition that it follows there.
class Fetcher {
 public:
  Fetcher(BrokerContext& context, PartitionTable& table, BrokerId leader);

  /// Starts following the partition in its current epoch, or retries a fetch that was held back.
  void follow(const Partition& partition);
  void drop(const PartitionKey& key);
  bool is_idle() const { return entries_.empty(); }
  /// Keeps the connection alive, and replaces it when it is silent or either end has changed.
  void tick();
  /// Whether the leader can be expected to show soon that it was alive after `since`. Asks it to.
  bool awaits_echo(Instant since);

 private:
  struct Entry {
    LeaderEpoch epoch{};
    bool asked = false;
    bool waiting = false;
    bool suspect = false;
    Offset leader_end = 0;
    bool is_heard = false;  ///< The leader has answered on this connection, so it knows the epoch.
    Offset start_told = 0;
    std::int32_t prepaid = 0;  ///< Charged to the throttle when asking, and settled on delivery.
  };

  void connect();
  /// Sends every position. Call only once the leader answers, as a dead one is redialled often.
  void ask_for_all();
  void disconnect();
  void ping();
  void on_frame(ByteView frame);
  void take(const peer::PartitionData& data, ByteView records);
  /// The partition, if it still follows this leader in the entry's epoch.
  Partition* followed(const PartitionKey& key, const Entry& entry) const;
  void ask(const PartitionKey& key, Entry& entry);
  void tell_start(const Partition& partition, Entry& entry);
  void ask_later(const PartitionKey& key, Entry& entry);
  void ask_waiting();
  void send_positions();

  BrokerContext& context_;
  PartitionTable& table_;
  const BrokerId leader_;
  ByPartition<Entry> entries_;
  std::vector<PartitionKey> waiting_;
  peer::Positions outgoing_;

  std::unique_ptr<Connection> connection_;
  bool is_answered_ = false;  ///< The leader has answered on this connection.
  Endpoint connected_to_;
  Incarnation connected_as_{};
  Duration silence_{};
  Duration since_ping_{};
  std::deque<Instant> unanswered_pings_;  ///< When each was sent.
  Instant last_answered_ping_ = Instant::min();
  RedialDelay redial_delay_;
  Timer redial_timer_;
  Timer waiting_timer_;
  Deferred sending_;
};

}  // namespace regent
