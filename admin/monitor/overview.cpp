#include "admin/monitor/overview.h"

#include <algorithm>

#include "admin/diagnose/diagnose.h"
#include "cluster/model/partition_state.h"

namespace regent {
namespace {

constexpr std::size_t most_findings = 30;
constexpr std::size_t most_finding_partitions = 5;
constexpr std::size_t most_finding_evidence = 10;
constexpr std::size_t most_finding_options = 6;
constexpr std::size_t longest_finding_command = 2000;
constexpr std::size_t most_moves = 8;
constexpr std::size_t most_timeline_entries = 40;

/// Truncates `list`, and returns whether anything was removed.
template <class T>
bool cut_to(std::vector<T>& list, std::size_t most) {
  if (list.size() <= most) return false;
  list.resize(most);
  return true;
}

AbridgedFinding abridge(Finding finding) {
  const std::int64_t partition_count = std::ssize(finding.partitions);
  cut_to(finding.partitions, most_finding_partitions);
  bool abridged = cut_to(finding.evidence, most_finding_evidence);
  abridged |= cut_to(finding.options, most_finding_options);
  for (WayOut& way : finding.options) {
    if (!way.command || way.command->size() <= longest_finding_command) continue;
    way.command.reset();
    abridged = true;
  }
  return {std::move(finding), partition_count, abridged};
}

std::optional<DirectoryUsage> fullest_directory(const Snapshot& snapshot, BrokerId broker) {
  const auto status = snapshot.statuses.find(broker);
  if (status == snapshot.statuses.end() || status->second.directories.empty()) return std::nullopt;
  return std::ranges::min(status->second.directories, {}, [](const DirectoryUsage& it) {
    return static_cast<double>(it.free_bytes) / std::max(static_cast<double>(it.total_bytes), 1.0);
  });
}

std::vector<BrokerOverview> broker_overviews(const Snapshot& snapshot) {
  std::vector<BrokerOverview> brokers;
  brokers.reserve(snapshot.metadata.brokers.size());
  for (const auto& [id, record] : snapshot.metadata.brokers) {
    brokers.push_back({id, record.rack, to_string(record.endpoint), record.admin_url,
                       document_state(record), contains(snapshot.unreachable, id), record.since,
                       record.stop_reason, record.disk_full, fullest_directory(snapshot, id)});
  }
  snapshot.metadata.for_each_partition(
      [&](const Topic&, PartitionIndex, const PartitionState& state) {
        for (const BrokerId id : state.replicas) {
          const auto broker = std::ranges::lower_bound(brokers, id, {}, &BrokerOverview::id);
          if (broker == brokers.end() || broker->id != id) continue;
          ++broker->replicas;
          if (state.leader == id) ++broker->leaders;
          if (is_out_of_sync(state, id)) ++broker->out_of_sync;
        }
      });
  return brokers;
}

MovesOverview moves_overview(const Snapshot& snapshot) {
  MovesOverview moves{moves_in_progress(snapshot)};
  std::vector<MoveProgress>& partitions = moves.progress.partitions;
  moves.unfinished = std::ssize(partitions);
  moves.blocked = moves.progress.count(MoveState::blocked);
  std::ranges::sort(partitions, {}, [](const MoveProgress& move) {
    return std::tuple(move.state != MoveState::blocked, move.queued, std::string_view(move.topic),
                      move.partition);
  });
  cut_to(partitions, most_moves);
  return moves;
}

}  // namespace

PartitionHealth health_of(const PartitionState& state) {
  if (!state.leader) return PartitionHealth::offline;
  if (state.under_min_isr()) return PartitionHealth::under_min_isr;
  if (state.under_replicated()) return PartitionHealth::under_replicated;
  return state.reassignment ? PartitionHealth::moving : PartitionHealth::healthy;
}

Overview overview_of(const Snapshot& snapshot, const std::vector<HistoryEvent>& history) {
  Overview overview{.cluster_id = snapshot.metadata.cluster.id,
                    .answered_by = snapshot.answered_by,
                    .taken_at = snapshot.taken_at,
                    .stale = snapshot.stale,
                    .controller = snapshot.controller,
                    .store = snapshot.store,
                    .brokers = broker_overviews(snapshot),
                    .moves = moves_overview(snapshot)};
  for (const auto& [name, topic] : snapshot.metadata.topics) {
    std::string& health = overview.topics.emplace_back(TopicOverview{name}).health;
    for (const PartitionState& state : topic.partitions) {
      health += static_cast<char>('0' + static_cast<int>(health_of(state)));
    }
  }
  for (Finding& finding : diagnose(snapshot)) {
    if (overview.findings.size() < most_findings) {
      overview.findings.push_back(abridge(std::move(finding)));
    } else {
      ++overview.findings_omitted;
    }
  }
  if (snapshot.capabilities.contains(Capability::history)) {
    overview.timeline = timeline_of(history, most_timeline_entries);
  }
  return overview;
}

}  // namespace regent
