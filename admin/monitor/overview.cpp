#include "admin/monitor/overview.h"

#include <algorithm>
#include <iterator>

#include "cluster/model/partition_state.h"

namespace regent {
namespace {

constexpr std::size_t most_findings = 30;
constexpr std::size_t most_finding_partitions = 5;
constexpr std::size_t most_finding_evidence = 10;
constexpr std::size_t most_finding_options = 6;
constexpr std::size_t longest_finding_command = 2000;
constexpr std::size_t most_moves = 8;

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

std::vector<FindingCode> unchecked_codes(const Diagnosis& diagnosis) {
  std::set<FindingCode> codes;
  for (const CheckNotMade& check : diagnosis.not_checked) codes.insert(check.code);
  return {codes.begin(), codes.end()};
}

void add_measured_findings(Diagnosis& latest, const Diagnosis& measured) {
  const auto has_code = [](const auto& list, FindingCode code) {
    return std::ranges::any_of(list, [code](const auto& it) { return it.code == code; });
  };
  std::vector<Finding> added;
  std::ranges::copy_if(measured.findings, std::back_inserter(added), [&](const Finding& it) {
    return has_code(latest.not_checked, it.code) && !has_code(latest.findings, it.code);
  });
  std::ranges::move(added, std::back_inserter(latest.findings));
  std::ranges::stable_sort(latest.findings, {}, &Finding::severity);
  std::erase_if(latest.not_checked,
                [&](const CheckNotMade& it) { return !has_code(measured.not_checked, it.code); });
}

Overview overview_of(const Snapshot& snapshot, const Diagnosis& diagnosis) {
  Overview overview{.cluster_id = snapshot.metadata.cluster.id,
                    .kind = snapshot.kind,
                    .answered_by = snapshot.answered_by,
                    .taken_at = snapshot.taken_at,
                    .stale = snapshot.stale,
                    .controller = snapshot.controller,
                    .store = snapshot.store,
                    .brokers = broker_overviews(snapshot),
                    .not_checked = unchecked_codes(diagnosis),
                    .moves = moves_overview(snapshot)};
  if (snapshot.kraft) overview.kraft = {snapshot.kraft->voters, snapshot.kraft->absent};
  for (const auto& [name, topic] : snapshot.metadata.topics) {
    std::string& health = overview.topics.emplace_back(TopicOverview{name}).health;
    for (const PartitionState& state : topic.partitions) {
      health += static_cast<char>('0' + static_cast<int>(health_of(state)));
    }
  }
  for (const Finding& finding : diagnosis.findings) {
    if (overview.findings.size() < most_findings) {
      overview.findings.push_back(abridge(finding));
    } else {
      ++overview.findings_omitted;
    }
  }
  return overview;
}

Overview overview_of(const WatchedCluster& watched, WallTime now) {
  Overview overview = watched.snapshot ? overview_of(*watched.snapshot, *watched.diagnosis)
                                       : Overview{.taken_at = now};
  const bool is_out_of_reach = !watched.snapshot || watched.metadata.is_stale(now);
  // The first snapshot takes the details too.
  const bool lacks_details = !watched.snapshot && watched.metadata.problem.empty();
  overview.watch = {now, watched.snapshot ? watched.metadata.read_at : std::nullopt,
                    is_out_of_reach, (lacks_details ? watched.details : watched.metadata).problem,
                    watched.storage_problem};
  overview.answered_by.reset();
  overview.stale = overview.stale || is_out_of_reach;
  return overview;
}

}  // namespace regent
