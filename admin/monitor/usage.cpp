#include "admin/monitor/usage.h"

#include "admin/measure/read_rates.h"
#include "admin/plan/summary.h"
#include "admin/snapshot/activity.h"

namespace regent {
namespace {

const std::vector<GroupActivity>* groups_in(const Snapshot& snapshot) {
  return snapshot.activity && snapshot.activity->groups ? &*snapshot.activity->groups : nullptr;
}

std::optional<std::int64_t> lag_ms_of(const GroupProgress& progress) {
  return progress.lag_ms ? std::optional(progress.lag_ms->count()) : std::nullopt;
}

std::optional<std::int64_t> unread_of(const GroupProgress& progress) {
  return progress.lag < 0 && progress.lag ? 0 : progress.lag;
}

void add_partition(Usage& usage, const PartitionState& state, const PartitionObservation& log) {
  ++usage.partitions;
  usage.leader = state.leader;
  usage.size.add(log.size_bytes);
  for (const BrokerId id : state.replicas) {
    const auto own = log.replicas.find(id);
    usage.stored.add(own != log.replicas.end() ? own->second.size_bytes : log.size_bytes);
  }
  usage.bytes_in.add(log.bytes_in_per_second);
  usage.bytes_out.add(log.bytes_out_per_second);
  usage.records_in.add(log.records_in_per_second);
  usage.last_write = std::max(usage.last_write, log.last_write);
  usage.holds_nothing = usage.holds_nothing && log.end_offset && log.start_offset == log.end_offset;
}

std::vector<Usage> usage_of_logs(const Snapshot& snapshot, bool by_partition) {
  const auto* groups = groups_in(snapshot);
  const bool has_all_groups = groups != nullptr && snapshot.activity->group_gaps.empty();
  std::map<TopicPartition, Usage> rows;
  const auto key_of = [&](const std::string& topic, PartitionIndex index) {
    return TopicPartition{topic, by_partition ? index : 0};
  };
  snapshot.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        add_partition(rows[key_of(topic.name, index)], state,
                      observation_of(snapshot, {topic.name, index}));
      });
  for (auto& [key, usage] : rows) {
    usage.name = key.topic;
    usage.number = key.partition;
    usage.lag.is_whole = usage.lag_ms.is_whole = has_all_groups;
    if (has_all_groups) usage.related.emplace();
  }
  for (std::size_t at = 0; groups != nullptr && at < groups->size(); ++at) {
    std::map<Usage*, PartialSum> lags;
    for (const GroupProgress& progress : (*groups)[at].offsets) {
      Usage& usage = rows.at(key_of(progress.topic, progress.partition));
      lags[&usage].add(unread_of(progress));
      usage.lag_ms.raise_to(lag_ms_of(progress));
      if (!usage.related) usage.related.emplace();
      usage.related->insert((*groups)[at].name);
    }
    for (const auto& [usage, lag] : lags) {
      usage->lag = {std::max(usage->lag.known, lag.known), usage->lag.is_whole && lag.is_whole};
    }
  }
  std::vector<Usage> all;
  all.reserve(rows.size());
  for (auto& entry : rows) all.push_back(std::move(entry.second));
  return all;
}

/// The sums are those of plans, but by the present leaders rather than the preferred ones.
std::vector<Usage> usage_of_brokers(const Snapshot& snapshot) {
  std::map<BrokerId, Usage> rows;
  for (const auto& [id, broker] : snapshot.metadata.brokers) {
    Usage& usage = rows[id] = {.number = raw(id), .rack = broker.rack};
    usage.state = !broker.is_up() ? "down" : contains(snapshot.unreachable, id) ? "silent" : "up";
    const auto status = snapshot.statuses.find(id);
    usage.free_space.is_whole =
        status != snapshot.statuses.end() && !status->second.directories.empty();
    if (!usage.free_space.is_whole) continue;
    for (const DirectoryUsage& disk : status->second.directories) {
      usage.free_space.add(std::optional(disk.free_bytes));
    }
  }
  snapshot.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        const PartitionObservation& log = observation_of(snapshot, {topic.name, index});
        const auto running = std::ranges::count_if(
            state.replicas, [&](BrokerId id) { return snapshot.metadata.is_up(id); });
        for (const BrokerId id : state.replicas) {
          BrokerLoad load = BrokerLoad::idle();
          load.add_replica(log);
          if (state.leader == id) load.add_leadership(log, running - 1);
          Usage& usage = rows[id];
          usage.replicas += load.replicas;
          usage.leaders += load.leaders;
          const auto own = log.replicas.find(id);
          usage.size.add(own != log.replicas.end() ? own->second.size_bytes : load.bytes);
          if (!snapshot.metadata.is_up(id)) continue;
          usage.bytes_in.add(load.bytes_in_per_second);
          usage.bytes_out.add(load.bytes_out_per_second);
          usage.leader_bytes_in.add(load.leader_bytes_in_per_second);
        }
      });
  std::vector<Usage> all;
  all.reserve(rows.size());
  for (auto& entry : rows) all.push_back(std::move(entry.second));
  return all;
}

Usage usage_of_group(const GroupActivity& group) {
  Usage usage{.name = group.name, .state = group.state, .members = group.members};
  std::set<std::string>& topics = usage.related.emplace();
  std::set<std::optional<bool>> motions;
  for (const GroupProgress& progress : group.offsets) {
    ++usage.partitions;
    topics.insert(progress.topic);
    usage.lag.add(unread_of(progress));
    usage.lag_ms.raise_to(lag_ms_of(progress));
    usage.bytes_out.add(progress.bytes_per_second);
    if (progress.advancing == true || progress.lag > most_marker_lag)
      motions.insert(progress.advancing);
  }
  if (motions.contains(true)) usage.advancing = true;
  if (motions == std::set<std::optional<bool>>{false}) usage.advancing = false;
  // A group that has committed nothing may be anywhere.
  if (group.offsets.empty())
    usage.lag.is_whole = usage.lag_ms.is_whole = usage.bytes_out.is_whole = false;
  return usage;
}

}  // namespace

std::vector<Usage> usage_by(UsageKind kind, const Snapshot& snapshot) {
  if (kind == UsageKind::brokers) return usage_of_brokers(snapshot);
  if (kind != UsageKind::groups) return usage_of_logs(snapshot, kind == UsageKind::partitions);
  std::vector<Usage> all;
  if (const auto* groups = groups_in(snapshot)) {
    std::ranges::transform(*groups, std::back_inserter(all), usage_of_group);
  }
  return all;
}

}  // namespace regent
