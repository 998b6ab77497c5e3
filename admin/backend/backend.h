#pragma once

#include <memory>

#include "admin/backend/clock.h"
#include "admin/snapshot/reports.h"
#include "cluster/base/result.h"
#include "cluster/config/settings.h"
#include "cluster/model/admin_requests.h"
#include "cluster/model/history.h"

namespace regent {

class KafkaClient;
class RecordsBackend;

/// How long the calls of a RecordsBackend wait.
struct RecordsOptions {
  /// How long to keep trying while leaders and coordinators move. The default is enough for a
  /// failover on Regent, and short enough that an outage is reported promptly.
  Duration retry_time = 3s;
  /// If set, a broker that takes longer over an answer is not asked again.
  std::optional<Duration> answer_wait;
};

/// One run of a broker's process, as it was when a restart began.
struct BrokerRun {
  Incarnation incarnation{};
  RunId run;
  bool seen_to_end = false;  ///< A RunWatch has proved that it ended.
};

/// Gathers proof that a run has ended, on a cluster that keeps no record of runs.
class RunWatch {
 public:
  virtual ~RunWatch() = default;
  /// Poll this often, starting before the broker stops: some signs of a restart are brief.
  virtual bool has_ended() = 0;
};

/// A cluster as the tools reach it. Calls block, each within a bound, and move on to another
/// broker when the one in use stops; with none left they fail as `unreachable`. For one thread.
class Backend {
 public:
  virtual ~Backend() = default;

  /// The identity learnt on connecting. No later call is answered by another cluster.
  virtual const ClusterIdentity& identity() const = 0;

  /// Succeeds without a controller too, marked stale.
  virtual Result<Snapshot> snapshot(const SnapshotRequest& request) = 0;
  /// Never resends a request that may have taken effect; it fails as `outcome_unknown` instead.
  virtual Result<AdminReply> submit(const AdminRequest& request) = 0;
  /// `name` is the topic, the broker's id, or empty for the cluster.
  virtual Result<std::vector<ConfigEntry>> describe_configs(ConfigScope scope,
                                                            const std::string& name) = 0;
  /// Oldest first.
  virtual Result<std::vector<HistoryEvent>> history(const HistoryFilter& filter) = 0;
  /// Reads the broker's log, oldest first. Fails as unknown_broker, or broker_down if it is silent.
  virtual Result<std::vector<LogLine>> recent_log(BrokerId broker,
                                                  std::optional<WallTime> since) = 0;
  /// Gives a new throttle to those of `moves` that are under way. It starts none, so it cannot undo
  /// a cancel that the caller has not seen yet.
  virtual Status throttle_moves(const std::vector<Assignment>& moves, std::int64_t rate) = 0;
  /// Removes only the throttles left by finished moves of these partitions; running moves keep
  /// theirs. A cluster with the `jobs` capability leaves none behind.
  virtual Result<ReleasedThrottles> release_throttles(
      const std::vector<TopicPartition>& partitions) = 0;
  /// Stops the cluster from placing new replicas on the broker. False if it cannot cordon.
  virtual Result<bool> cordon(const Snapshot& snapshot, BrokerId broker) = 0;
  /// Watches a broker that is up in `snapshot`. Null if the cluster itself records restarts.
  virtual Result<std::unique_ptr<RunWatch>> watch_run(const Snapshot& snapshot,
                                                      BrokerId broker) = 0;
  /// Whether `now`, the broker's latest record, proves that `run` has ended.
  virtual bool is_past(const BrokerRun& run, const BrokerRecord& now) const = 0;
  /// How often a wait may take a snapshot without weighing on the cluster.
  virtual Duration polling_interval() const = 0;
  virtual Clock& clock() { return real_clock(); }

  /// The cluster's groups, offsets, log directories and transactions
  /// (admin/records/records_backend.h). Never null, and it must not outlive the backend.
  virtual Result<std::shared_ptr<RecordsBackend>> records(const RecordsOptions&) {
    return Error{ErrorCode::unsupported, "this cluster's groups and offsets cannot be read"};
  }
  /// Adds the rates, groups and signals that `request` asks for to a snapshot that this backend has
  /// just taken. Signals need its statuses. What cannot be measured stays unknown.
  virtual void measure(const SnapshotRequest&, Snapshot&) {}
  /// A client of the cluster's Kafka ports (admin/kafka/client.h), which lives as long as the
  /// backend. Never null. Commands use records() instead, since they may have no Kafka login.
  virtual Result<KafkaClient*> kafka_client() {
    return Error{ErrorCode::unsupported, "this cluster's Kafka ports are out of reach"};
  }

  /// Calls submit() and returns the request's own reply type.
  template <class Request>
  Result<typename Request::Reply> ask(Request request) {
    REGENT_ASSIGN(reply, submit(std::move(request)));
    auto* typed = std::get_if<typename Request::Reply>(&reply);
    REGENT_CHECK(typed != nullptr);
    return std::move(*typed);
  }

  bool can(Capability capability) const {
    for (const Capability offered : identity().capabilities) {
      if (offered == capability) return true;
    }
    return false;
  }
};

}  // namespace regent
