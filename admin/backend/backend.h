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
  /// To be called often from before the broker stops, since some signs soon pass.
  virtual bool has_ended() = 0;
};

/// A cluster as the tools reach it. Calls block, each within a bound, and move on to another
/// broker when the one in use stops; with none left they fail as `unreachable`. For one thread.
class Backend {
 public:
  virtual ~Backend() = default;

  /// As learnt on connecting. No later call is answered by another cluster.
  virtual const ClusterIdentity& identity() const = 0;

  /// Succeeds without a controller too, marked stale.
  virtual Result<Snapshot> snapshot(const SnapshotRequest& request) = 0;
  /// Never sent twice if it may have been acted on: that is `outcome_unknown`.
  virtual Result<AdminReply> submit(const AdminRequest& request) = 0;
  /// `name` is the topic, the broker's id, or empty for the cluster.
  virtual Result<std::vector<ConfigEntry>> describe_configs(ConfigScope scope,
                                                            const std::string& name) = 0;
  /// Oldest first.
  virtual Result<std::vector<HistoryEvent>> history(const HistoryFilter& filter) = 0;
  /// Oldest first, from that broker itself: unknown_broker, or broker_down if it does not answer.
  virtual Result<std::vector<LogLine>> recent_log(BrokerId broker,
                                                  std::optional<WallTime> since) = 0;
  /// Takes off the throttles that moves of these partitions have left behind, and no others. Those
  /// of a partition that is still moving stay. A cluster with `jobs` leaves none.
  virtual Result<ReleasedThrottles> release_throttles(
      const std::vector<TopicPartition>& partitions) = 0;
  /// Has the cluster give a broker no new replicas. False where it has no means to.
  virtual Result<bool> cordon(const Snapshot& snapshot, BrokerId broker) = 0;
  /// For a broker that is up in `snapshot`. Null where the cluster numbers its brokers' runs.
  virtual Result<std::unique_ptr<RunWatch>> watch_run(const Snapshot& snapshot,
                                                      BrokerId broker) = 0;
  /// Whether the broker, as a snapshot has it now, is known to be past that run.
  virtual bool is_past(const BrokerRun& run, const BrokerRecord& now) const = 0;
  /// How often a wait may take a snapshot without weighing on the cluster.
  virtual Duration polling_interval() const = 0;
  virtual Clock& clock() { return real_clock(); }
  /// A client of the same cluster's Kafka ports (admin/kafka/client.h), which lives as long as the
  /// backend. Never null.
  virtual Result<KafkaClient*> kafka_client() = 0;

  /// submit(), giving the reply that belongs to the request.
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
