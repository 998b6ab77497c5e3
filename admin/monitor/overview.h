#pragma once

// What the status page shows (schemas/overview.schema.json). Only the broker list and one byte per
// partition grow with the cluster; other lists are truncated and say how much was left out.

#include "admin/monitor/timeline.h"
#include "admin/monitor/watched.h"
#include "admin/plan/progress.h"
#include "admin/snapshot_json/document.h"

namespace regent {

/// Worst first. A partition has the first that applies.
REGENT_ENUM(PartitionHealth, offline, under_min_isr, under_replicated, moving, healthy)

PartitionHealth health_of(const PartitionState& state);

struct BrokerOverview {
  BrokerId id{};
  std::optional<std::string> rack;
  std::string address;
  std::string admin_url;
  DocumentBrokerState state = DocumentBrokerState::live;
  bool silent = false;  ///< Up as far as the controller knows, but it did not answer.
  WallTime since;
  Reason stop_reason = Reason::none;
  bool disk_full = false;
  std::optional<DirectoryUsage> fullest_directory;
  std::int64_t leaders = 0;
  std::int64_t replicas = 0;
  std::int64_t out_of_sync = 0;
  REGENT_FIELDS(id, rack, address, admin_url, state, silent, since, stop_reason, disk_full,
                fullest_directory, leaders, replicas, out_of_sync)
};

struct TopicOverview {
  std::string name;
  std::string health;  ///< A digit for each partition: the number of its PartitionHealth.
  REGENT_FIELDS(name, health)
};

struct AbridgedFinding {
  Finding finding;
  std::int64_t partition_count = 0;
  bool abridged = false;  ///< `regent doctor` has more evidence, options or commands.
  REGENT_FIELDS(finding, partition_count, abridged)
};

struct MovesOverview {
  Progress progress;  ///< With the first few partitions: blocked, then copying, then queued.
  std::int64_t unfinished = 0;
  std::int64_t blocked = 0;
  REGENT_FIELDS(progress, unfinished, blocked)
};

struct VotersOverview {
  BrokerList voters;
  BrokerList absent;
  REGENT_FIELDS(voters, absent)
};

/// How `regent serve` is faring.
struct WatchOverview {
  WallTime now;
  std::optional<WallTime> read_at;
  bool out_of_reach = false;  ///< No broker answers, and the overview is as of `read_at`.
  std::string problem;
  std::string recording_problem;
  REGENT_FIELDS(now, read_at, out_of_reach, problem, recording_problem)
};

struct Overview {
  std::string cluster_id;
  ClusterKind kind = ClusterKind::regent;
  std::optional<WatchOverview> watch;  ///< None from a broker.
  std::optional<BrokerId> answered_by;
  std::optional<WallTime> taken_at;
  bool stale = false;
  std::optional<BrokerId> controller;
  std::optional<StoreHealth> store;
  std::optional<VotersOverview> kraft;
  std::vector<BrokerOverview> brokers;
  std::vector<TopicOverview> topics;
  std::vector<AbridgedFinding> findings;
  std::int64_t findings_omitted = 0;
  std::vector<FindingCode> not_checked;
  MovesOverview moves;
  std::optional<std::vector<TimelineEntry>> timeline;  ///< None without a history.
  REGENT_FIELDS(cluster_id, kind, watch, answered_by, taken_at, stale, controller, store, kraft,
                brokers, topics, findings, findings_omitted, not_checked, moves, timeline)
};

std::vector<BrokerOverview> broker_overviews(const Snapshot& snapshot);
/// Each code once, in order.
std::vector<FindingCode> unchecked_codes(const Diagnosis& diagnosis);
/// Takes from `measured` the results of the checks that `latest` could not make.
void add_measured_findings(Diagnosis& latest, const Diagnosis& measured);

// These leave the timeline to the caller.
Overview overview_of(const Snapshot& snapshot, const Diagnosis& diagnosis);
Overview overview_of(const WatchedCluster& watched, WallTime now);

}  // namespace regent
