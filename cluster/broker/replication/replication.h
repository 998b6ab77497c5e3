#pragma once

#include <deque>
#include <set>

#include "cluster/broker/replication/cleaner.h"
#include "cluster/broker/replication/fetcher.h"
#include "cluster/broker/replication/follower_session.h"
#include "cluster/broker/replication/handovers.h"
#include "cluster/broker/replication/unassigned_logs.h"
#include "cluster/log/log_store.h"

namespace regent {

/// Makes this broker's replicas match the metadata, and keeps them copying.
class Replication : private PartitionHost {
 public:
  /// `send_report` passes a report to the controller, if there is one.
  Replication(BrokerContext& context, LogStore& logs, Callback<Report> send_report);

  PartitionTable& table() { return table_; }
  const PartitionTable& table() const { return table_; }
  const Handovers& handovers() const { return handovers_; }
  std::vector<ReplicaStatus> statuses(std::optional<TopicId> topic) const;

  /// The context's metadata is new and complete, at the start of a session with the controller.
  void match_all();
  /// The context's metadata has just had these changes applied.
  void match(const std::vector<Change>& changes);
  /// Many replicas take several turns of the loop to match. Until then they act on the state that
  /// they had, as if the update were still on its way.
  bool is_matching() const { return !unmatched_.empty(); }
  /// Runs `task` as soon as is_matching() is false, which may be inside this call.
  void after_matching(Task task);
  void accept_follower(const peer::Follow& hello, std::unique_ptr<Connection> connection);
  /// As in Fetcher. False for a broker that this one does not follow.
  bool awaits_echo(BrokerId leader, Instant since);
  void tick();

 private:
  void report(Report report) override { send_report_(std::move(report)); }
  void wake_watchers(const PartitionKey& key) override { table_.watchers.notify(key); }
  void refresh_fetching(const PartitionKey& key) override;
  void start_ticking(const PartitionKey& key) override {
    ticking_.push_back({key, context_.awake});
  }
  void trim_soon(const PartitionKey& key) override { cleaner_.trim_soon(key); }
  void advance_handover(const PartitionKey& key) override { handovers_.look_soon(key); }
  void on_disk_full() override;

  struct Unmatched {
    PartitionKey key;
    bool new_session = false;
  };

  struct Ticking {
    PartitionKey key;
    AwakeTime last_ticked{};
  };

  void queue_all_topics(bool new_session);
  void queue_topic(TopicId id, std::int64_t partition_count, bool new_session);
  void match_some();
  void match_partition(const Unmatched& unmatched);
  void take_state(const Topic& topic, PartitionIndex index, const PartitionState& state,
                  bool new_session);
  void remove(const PartitionKey& key);
  void assign_fetchers();
  void tick_partitions();
  void set_disk_full(bool full);

  BrokerContext& context_;
  LogStore& logs_;
  Callback<Report> send_report_;
  PartitionTable table_;
  Cleaner cleaner_;
  Handovers handovers_;
  UnassignedLogs unassigned_;
  std::map<TopicId, std::shared_ptr<const TopicSettings>> topic_settings_;
  // The settings from which topic_settings_ was computed.
  Overrides cluster_overrides_;
  ConfigMap cleanup_keys_;
  std::deque<Ticking> ticking_;
  std::deque<Unmatched> unmatched_;
  std::vector<Task> after_matching_;
  Deferred matching_;

  std::map<BrokerId, FollowerSession> feeds_;
  std::map<BrokerId, Fetcher> fetchers_;
  ByPartition<BrokerId> fetched_from_;
  std::set<PartitionKey> to_refresh_;
  Deferred refresh_;
  std::set<TopicPartition> on_failed_disk_;  ///< Only in a rehearsal: see FailedDisk.
};

}  // namespace regent
