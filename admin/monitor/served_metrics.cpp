#include "admin/monitor/served_metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "admin/monitor/cluster_metrics.h"
#include "admin/monitor/exporter_metrics.h"
#include "admin/monitor/overview.h"
#include "cluster/base/text.h"
#include "cluster/model/cluster_tally.h"

namespace regent {
namespace {

Exposition::Labels broker_label(BrokerId id) { return {{"broker", std::to_string(raw(id))}}; }

void write_freshness_metrics(Exposition& out, const WatchedCluster& watched, WallTime now) {
  const std::array<std::pair<const char*, const Freshness*>, 4> parts{
      {{"metadata", &watched.metadata},
       {"details", &watched.details},
       {"offsets", &watched.offsets},
       {"warnings", &watched.warnings}}};
  out.gauge("regent_serve_stale", "1 while it cannot read this part of the cluster's state.");
  for (const auto& [name, part] : parts) out.add(part->is_stale(now) ? 1 : 0, {{"part", name}});
  out.gauge("regent_serve_last_read_timestamp_seconds", "When it last read this part.");
  for (const auto& [name, part] : parts) {
    if (part->read_at) out.add(part->read_at->time_since_epoch(), {{"part", name}});
  }
  out.gauge("regent_serve_recording", "1 while it can write its state folder.")
      .add_flag(watched.storage_problem.empty());
}

/// These labels stay the same while a finding lasts, which its summary does not.
Exposition::Labels finding_labels(const Finding& finding) {
  const auto has_other_topic = [&](const TopicPartition& each) {
    return each.topic != finding.partitions.front().topic;
  };
  const bool has_one_topic =
      !finding.partitions.empty() && std::ranges::none_of(finding.partitions, has_other_topic);
  BrokerList brokers = finding.brokers;
  std::ranges::sort(brokers);
  std::string ids;
  for (const BrokerId id : brokers) ids += fmt::format("{}{}", ids.empty() ? "" : ",", raw(id));
  return {{"code", std::string(name_of(finding.code))},
          {"severity", std::string(name_of(finding.severity))},
          {"brokers", ids},
          {"topic", has_one_topic ? finding.partitions.front().topic : ""},
          {"group", printable(finding.group.value_or(""))}};
}

void write_finding_metrics(Exposition& out, const Diagnosis& diagnosis, bool is_current) {
  std::map<Exposition::Labels, std::int64_t> alike;
  for (const Finding& finding : diagnosis.findings) ++alike[finding_labels(finding)];
  out.gauge("regent_finding", "The doctor's findings with these labels; usually 1.");
  for (const auto& [labels, count] : alike) out.add(count, labels);
  out.gauge("regent_findings", "The doctor's findings.");
  for (const Severity severity : {Severity::critical, Severity::warning, Severity::note}) {
    const std::int64_t count = std::ranges::count(diagnosis.findings, severity, &Finding::severity);
    if (is_current || count > 0) out.add(count, {{"severity", std::string(name_of(severity))}});
  }
  out.gauge("regent_check_not_made", "1 for a check that was not made, or not everywhere.");
  for (const FindingCode code : unchecked_codes(diagnosis)) {
    out.add(1, {{"code", std::string(name_of(code))}});
  }
}

void write_each_broker(Exposition& out, const Snapshot& snapshot, bool is_current) {
  const std::vector<BrokerOverview> brokers = broker_overviews(snapshot);
  out.gauge("regent_broker_up", "1 while the cluster lists a broker as up, and it answers.");
  for (const BrokerOverview& broker : brokers) {
    const bool is_up = broker.state != DocumentBrokerState::down && !broker.silent;
    if (is_current || !is_up) out.add(is_up ? 1 : 0, broker_label(broker.id));
  }
  out.gauge("regent_replicas", "A broker's replicas.");
  for (const BrokerOverview& broker : brokers) out.add(broker.replicas, broker_label(broker.id));
  out.gauge("regent_leaders", "Partitions that a broker leads.");
  for (const BrokerOverview& broker : brokers) {
    if (is_current) out.add(broker.leaders, broker_label(broker.id));
  }
  out.gauge("regent_out_of_sync_replicas", "A broker's replicas that have yet to catch up.");
  for (const BrokerOverview& broker : brokers) {
    if (is_current || broker.out_of_sync > 0) out.add(broker.out_of_sync, broker_label(broker.id));
  }
}

void write_disk_metrics(Exposition& out, const WatchedCluster& watched, bool is_current) {
  const auto is_short_of_space = [&](BrokerId id) {
    return std::ranges::any_of(watched.diagnosis->findings, [id](const Finding& it) {
      return (it.code == FindingCode::disk_nearly_full || it.code == FindingCode::disk_full) &&
             contains(it.brokers, id);
    });
  };
  const auto by_directory = [&](std::int64_t DirectoryUsage::* bytes) {
    for (const auto& [id, status] : watched.snapshot->statuses) {
      if (!is_current && !is_short_of_space(id)) continue;
      for (const DirectoryUsage& it : status.directories) {
        out.add(it.*bytes, {{"broker", std::to_string(raw(id))}, {"path", it.path}});
      }
    }
  };
  out.gauge("regent_log_dir_size_bytes", "The size of a log directory's file system.");
  by_directory(&DirectoryUsage::total_bytes);
  out.gauge("regent_log_dir_free_bytes", "The free space on a log directory's file system.");
  by_directory(&DirectoryUsage::free_bytes);
}

void write_size_metrics(Exposition& out, const Snapshot& snapshot) {
  std::map<BrokerId, std::int64_t> held;
  for (const auto& [name, log] : snapshot.observed) {
    for (const auto& [id, replica] : log.replicas) held[id] += replica.size_bytes;
  }
  out.gauge("regent_log_size_bytes", "The size of a broker's replicas.");
  for (const auto& [id, bytes] : held) out.add(bytes, broker_label(id));
  const Progress moves = moves_in_progress(snapshot);
  out.gauge("regent_move_size_bytes", "The full size of the copies that running moves make.");
  if (moves.bytes_total) out.add(*moves.bytes_total);
  out.gauge("regent_move_copied_bytes", "What has been copied of them.");
  if (moves.bytes_done) out.add(*moves.bytes_done);
}

void write_quorum_metrics(Exposition& out, const Snapshot& snapshot, bool is_current) {
  std::optional<std::int64_t> spare;
  if (const auto& kraft = snapshot.kraft; kraft && !kraft->voters.empty() && !snapshot.stale) {
    const std::int64_t voters = std::ssize(kraft->voters);
    spare = voters - std::ssize(kraft->absent) - (voters / 2 + 1);
  }
  if (snapshot.store && snapshot.store->quorum) spare = snapshot.store->quorum->spare();
  out.gauge("regent_quorum_spare_voters", "How many more of the quorum's voters may fail.");
  if (spare && (is_current || *spare < 1)) out.add(*spare);
}

void write_lag_metrics(Exposition& out, const std::vector<GroupReading>& readings,
                       const Activity& activity) {
  out.gauge("regent_groups", "The cluster's consumer groups.");
  if (activity.group_gaps.empty()) out.add(std::ssize(*activity.groups));
  std::int64_t unknown = 0;
  out.gauge("regent_group_lag_records", "How far a group's commits are behind in a topic.");
  for (const GroupReading& it : readings) {
    if (it.lag.is_whole) {
      out.add(*it.lag.rounded(), {{"group", it.group}, {"topic", it.topic()}});
    } else {
      ++unknown;
    }
  }
  out.gauge("regent_group_lag_seconds",
            "How long the oldest record that a group has yet to read in a topic has waited.");
  for (const GroupReading& it : readings) {
    if (const auto wait = it.lag_ms.rounded()) {
      out.add(Duration(*wait), {{"group", it.group}, {"topic", it.topic()}});
    }
  }
  out.gauge("regent_group_lags_omitted", "Pairs of group and topic whose lag is not given.")
      .add(unknown, {{"cause", "unknown"}});
}

void write_watched_metrics(Exposition& out, const WatchedCluster& watched, WallTime now,
                           bool is_current) {
  const Snapshot& snapshot = *watched.snapshot;
  const bool answers = !watched.metadata.is_stale(now);
  const bool has_details = answers && !watched.details.is_stale(now);
  const bool has_offsets = answers && !watched.offsets.is_stale(now);
  const ClusterTally tally = tally_cluster(snapshot.metadata);
  write_cluster_metrics(out, tally, is_current);
  write_finding_metrics(out, *watched.diagnosis, is_current);
  write_each_broker(out, snapshot, is_current);
  write_disk_metrics(out, watched, has_details);
  write_quorum_metrics(out, snapshot, has_details);
  if (has_details && is_current && !snapshot.withheld.contains(Withheld::reassignments)) {
    write_move_metrics(out, tally);
  }
  if (has_details) write_size_metrics(out, snapshot);

  write_exporter_cluster(out, snapshot, is_current);
  if (has_offsets) write_exporter_offsets(out, snapshot);
  if (has_offsets && snapshot.activity && snapshot.activity->groups) {
    const GroupReadings groups = group_readings(*snapshot.activity->groups);
    write_lag_metrics(out, groups.by_topic, *snapshot.activity);
    write_exporter_groups(out, groups);
  }
}

}  // namespace

std::string served_metrics_text(const WatchedCluster& watched, WallTime now) {
  const Snapshot* snapshot = watched.snapshot.get();
  // Without a controller, a dead leader stays on record.
  const bool is_current =
      snapshot != nullptr && !snapshot->stale && !watched.metadata.is_stale(now);
  Exposition out;
  if (snapshot != nullptr) out.reserve(exporter_bytes(*snapshot));
  out.gauge("regent_serve_info", "Always 1; the labels say which cluster it watches.")
      .add(1, {{"cluster_id", snapshot != nullptr ? snapshot->metadata.cluster.id : ""},
               {"version", REGENT_VERSION}});
  out.gauge("regent_registered", "1 while brokers and a controller answer, so its view is current.")
      .add_flag(is_current);
  write_freshness_metrics(out, watched, now);
  // Regent's brokers count their own decisions, and serve records none there.
  if (snapshot == nullptr || snapshot->is_kafka()) {
    write_decision_metrics(out, watched.decisions, watched.last_possible_loss, Decisions::seen);
  }
  if (snapshot != nullptr) write_watched_metrics(out, watched, now, is_current);
  return out.take_text();
}

}  // namespace regent
