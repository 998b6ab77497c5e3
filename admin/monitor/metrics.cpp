#include "admin/monitor/metrics.h"

#include <fmt/core.h>

#include "admin/monitor/cluster_metrics.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

void write_broker_metrics(Exposition& out, const Measurements& now) {
  out.gauge("regent_broker_info", "Always 1; the labels say which broker this is.")
      .add(1, {{"broker", fmt::format("{}", now.broker)},
               {"cluster_id", now.cluster_id},
               {"rack", now.rack.value_or("")},
               {"version", REGENT_VERSION}});
  out.gauge("regent_registered",
            "1 while it has a controller that it hears, so its view is current.")
      .add_flag(now.registered);
  out.gauge("regent_ready", "1 while it is registered, caught up and not stopping.")
      .add_flag(now.ready);
  out.gauge("regent_is_controller", "1 on the controller.").add_flag(now.is_controller);
  out.gauge("regent_disk_full", "1 while it has stepped back for want of space.")
      .add_flag(now.disk_full);
  out.gauge("regent_log_dir_size_bytes", "The size of a log directory's file system.");
  for (const DirectoryUsage& it : now.directories) out.add(it.total_bytes, {{"path", it.path}});
  out.gauge("regent_log_dir_free_bytes", "The free space on a log directory's file system.");
  for (const DirectoryUsage& it : now.directories) out.add(it.free_bytes, {{"path", it.path}});
}

void write_replica_metrics(Exposition& out, const ReplicaTally& own) {
  out.gauge("regent_replicas", "Replicas on this broker.").add(own.replicas);
  out.gauge("regent_leaders", "Partitions that it leads.").add(own.leaders);
  out.gauge("regent_out_of_sync_replicas", "Its replicas that have yet to catch up with a leader.")
      .add(own.out_of_sync);
  out.gauge("regent_log_size_bytes", "The size of its replicas.").add(own.size_bytes);
  out.gauge("regent_replica_lag_records", "How far a follower is behind, where this broker leads.");
  for (const auto& [id, lag] : own.followers) {
    out.add(lag.records, {{"follower", fmt::format("{}", id)}});
  }
  out.gauge("regent_replica_lag_unknown_partitions",
            "Partitions that it leads and that a follower has not fetched since the election.");
  for (const auto& [id, lag] : own.followers) {
    out.add(lag.unheard_partitions, {{"follower", fmt::format("{}", id)}});
  }
  out.gauge("regent_move_size_bytes", "The full size of the unfinished copies of what it leads.")
      .add(own.move_size_bytes);
  out.gauge("regent_move_copied_bytes", "What it has received of unfinished copies.")
      .add(own.move_copied_bytes);
}

void write_group_metrics(Exposition& out, const GroupLags& lags) {
  out.gauge("regent_groups", "Consumer groups that it coordinates.").add(lags.groups);
  // Merge groups whose printable names collide, since Prometheus refuses duplicate series.
  std::map<std::pair<std::string, std::string>, std::int64_t> printed;
  for (const GroupTopicLag& lag : lags.listed) {
    printed[{printable(lag.group), lag.topic}] += lag.records;
  }
  out.gauge("regent_group_lag_records", "How far a group's commits are behind in a topic.");
  for (const auto& [names, records] : printed) {
    out.add(records, {{"group", names.first}, {"topic", names.second}});
  }
  out.gauge("regent_group_lags_omitted", "Pairs of group and topic whose lag is not given.");
  out.add(lags.unknown, {{"cause", "unknown"}});
  out.add(lags.over_limit, {{"cause", "limit"}});
}

void write_store_metrics(Exposition& out, const Measurements& now) {
  out.gauge("regent_store_reachable", "1 while it can reach the metadata store.")
      .add_flag(now.store.reachable);
  out.gauge("regent_store_latency_seconds", "A recent round trip to the metadata store.");
  if (now.store.latency_ms) out.add(*now.store.latency_ms);
  out.histogram("regent_store_commit_duration_seconds", "Its commits as controller.")
      .add(now.counters.commits);
  out.gauge("regent_quorum_spare_voters", "How many more of the quorum's voters may fail.");
  if (now.store.quorum) out.add(now.store.quorum->spare());
}

void write_traffic_metrics(Exposition& out, const Measurements& now) {
  const auto by_request = [&](auto field) {
    for (const auto& [key, counted] : now.counters.requests) {
      out.add(counted.*field, {{"request", now.request_names.at(key)}});
    }
  };
  out.counter("regent_request_bytes_total", "Received from Kafka clients.");
  by_request(&RequestCounters::received_bytes);
  out.counter("regent_response_bytes_total", "Sent to Kafka clients.");
  by_request(&RequestCounters::sent_bytes);
  out.histogram("regent_request_duration_seconds",
                "From a Kafka request's arrival until its answer is sent, waits included.");
  by_request(&RequestCounters::latency);
  out.counter("regent_replication_received_bytes_total", "Records fetched from leaders.")
      .add(now.counters.replication_received_bytes);
  out.counter("regent_replication_sent_bytes_total", "Records sent to followers.")
      .add(now.counters.replication_sent_bytes);
}

}  // namespace

std::string metrics_text(const Measurements& now) {
  Exposition out;
  write_broker_metrics(out, now);
  if (now.cluster) write_cluster_metrics(out, *now.cluster, /*is_current=*/true);
  if (now.cluster) write_move_metrics(out, *now.cluster);
  write_decision_metrics(out, now.counters.decisions, now.last_possible_loss, Decisions::made);
  write_replica_metrics(out, now.replicas);
  write_group_metrics(out, now.groups);
  write_store_metrics(out, now);
  write_traffic_metrics(out, now);
  return out.take_text();
}

}  // namespace regent
