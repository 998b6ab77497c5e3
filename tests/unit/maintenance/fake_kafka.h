#pragma once

#include <map>

#include "admin/backend/backend.h"
#include "admin/operations/restart_command.h"

namespace regent {

// clang-format off
/// What goes wrong at one call. `killed` ends the tool before the call, and `killed_after` once
/// the cluster has acted on it. A `bystander` is a broker that then stops by itself for a minute.
REGENT_ENUM(Fault,
  none, unreachable, reply_lost, no_controller, killed, killed_after, bystander)
// clang-format on

inline constexpr Fault every_fault[] = {Fault::unreachable,   Fault::reply_lost,
                                        Fault::no_controller, Fault::killed,
                                        Fault::killed_after,  Fault::bystander};

/// A Kafka of four brokers that answers by the real rules, on a clock that never really sleeps.
/// Its topic "orders" has four partitions of three replicas, and min ISR 2.
class FakeKafka final : public Backend, private Clock {
 public:
  FakeKafka(Fault fault, int at_call);

  Snapshot cluster;
  std::set<PartitionIndex> throttled;
  std::vector<std::int64_t> rates;  ///< Each throttle that the brokers were given, in turn.
  Duration time_to_catch_up = 2s;
  bool refuses_configs = false;
  bool refuses_moves = false;
  Callback<int> before_call = [](int) {};  ///< Given the number of the call.
  std::map<BrokerId, int> restarts;
  int calls = 0;
  bool had_bystander = false;
  std::int64_t most_copies_into_a_broker = 0;
  /// Whether a restart stopped writes, though the last snapshot showed every broker that was down.
  bool restart_did_harm = false;
  /// Whether a restart command does anything.
  bool commands_work = true;

  std::vector<PartitionState>& partitions() { return cluster.metadata.topics["orders"].partitions; }
  bool is_killed() const { return killed_; }
  /// Lets the tool be run again, after time for everything that has begun to end.
  void rest();
  std::unique_ptr<RestartCommand> restart_command(BrokerId broker);

  const ClusterIdentity& identity() const override { return identity_; }
  Result<Snapshot> snapshot(const SnapshotRequest& request) override;
  Result<AdminReply> submit(const AdminRequest& request) override;
  Status throttle_moves(const std::vector<Assignment>& moves, std::int64_t rate) override;
  Result<ReleasedThrottles> release_throttles(const std::vector<TopicPartition>& names) override;
  Result<bool> cordon(const Snapshot& snapshot, BrokerId broker) override;
  Result<std::unique_ptr<RunWatch>> watch_run(const Snapshot& snapshot, BrokerId broker) override;
  bool is_past(const BrokerRun& run, const BrokerRecord& now) const override {
    return run.seen_to_end && now.is_up();
  }
  Duration polling_interval() const override { return 1s; }
  Clock& clock() override { return *this; }

  Result<std::vector<ConfigEntry>> describe_configs(ConfigScope, const std::string&) override {
    return unserved();
  }
  Result<std::vector<HistoryEvent>> history(const HistoryFilter&) override { return unserved(); }
  Result<std::vector<LogLine>> recent_log(BrokerId, std::optional<WallTime>) override {
    return unserved();
  }

  void stop(BrokerId broker);
  void start(BrokerId broker);
  void cancel_move(PartitionIndex index);
  void after(Duration delay, Task event) { events_.emplace(now_ + delay, std::move(event)); }

 private:
  static Error unserved() { return {ErrorCode::unsupported, "no operation under test asks this"}; }
  Instant now() override { return now_; }
  void sleep_until(Instant time) override;
  /// Counts a call, and makes it unless the fault is due.
  Status call(const Task& act);
  void start_moves(const StartReassignment& request);
  void alter_configs(const AlterConfigs& request);
  void note_rate(std::int64_t rate);
  /// Puts `throttled` and the latest rate in the configs, as Kafka keeps them.
  void show_throttles(Metadata& metadata);
  void replicate();

  Fault fault_;
  int fault_at_;
  bool killed_ = false;
  bool saw_every_stop_ = true;
  ClusterIdentity identity_{.cluster_id = "fake", .kind = ClusterKind::apache_kafka};
  Instant now_;
  Instant no_controller_until_;
  std::multimap<Instant, Task> events_;
  /// When each replica that is up and out of sync will have caught up.
  std::map<std::pair<PartitionIndex, BrokerId>, Instant> catching_up_;
};

/// Only its own death or a broker's may stop a run, and then a second one finishes the work.
void run_to_the_end(FakeKafka& kafka, const std::function<Status()>& run);

bool preferred_replicas_lead(FakeKafka& kafka);

/// The tools' state files go here. In memory, since each is synced.
struct StateFolder {
  StateFolder();
  StateFolder(const StateFolder&) = delete;
  StateFolder& operator=(const StateFolder&) = delete;
  ~StateFolder();

  /// Empties it, as if the tools were now on another machine.
  void clear() const;

  std::string path = "/dev/shm/regent-workflows-XXXXXX";
};

/// Runs `scenario` once with no fault, and then with each fault at each of the calls that it made.
void with_every_fault(const std::function<void(FakeKafka&, Fault)>& scenario);

}  // namespace regent
