#pragma once

#include "admin/snapshot/reports.h"
#include "cluster/base/result.h"
#include "cluster/model/admin_requests.h"
#include "cluster/model/history.h"
#include "cluster/model/settings.h"

namespace regent {

class KafkaClient;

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

  bool is_kafka() const { return identity().kind == ClusterKind::apache_kafka; }
  bool can(Capability capability) const {
    for (const Capability offered : identity().capabilities) {
      if (offered == capability) return true;
    }
    return false;
  }
};

}  // namespace regent
