#include "admin/records/group_lag.h"

#include "admin/records/leader_queries.h"
#include "admin/records/open_transactions.h"
#include "admin/records/transactions.h"

namespace regent {
namespace {

using PartitionReaders = std::map<TopicPartition, std::vector<std::size_t>>;

PartitionReaders readers_in(const ConsumerGroup& group, const GroupPosition& position) {
  PartitionReaders readers;
  for (const TopicPartition& partition : position.partitions()) readers[partition] = {};
  for (std::size_t member = 0; member < group.members.size(); ++member) {
    for (const TopicPartition& held : group.members[member].assignment) {
      if (group.kind() != GroupKind::share) readers[held].clear();
      readers[held].push_back(member);
    }
  }
  return readers;
}

}  // namespace

Answers<std::string, GroupLag> measure_lag(const RetryingClient& kafka,
                                           const std::vector<ConsumerGroup>& groups) {
  GroupKinds kinds;
  for (const ConsumerGroup& group : groups) kinds[group.name] = group.kind();
  // Commits are read before the logs' ends, so that a busy group never seems to be ahead of them.
  const auto positions = fetch_group_positions(kafka, kinds);
  std::set<TopicPartition> partitions;
  for (const ConsumerGroup& group : groups) {
    if (const auto& own = positions.at(group.name))
      partitions.merge(keys_in(readers_in(group, *own)));
  }
  const auto ranges = find_ranges(kafka, partitions);

  Answers<std::string, GroupLag> lags;
  for (const ConsumerGroup& group : groups) {
    const Result<GroupPosition>& own = positions.at(group.name);
    if (!own) {
      lags.emplace(group.name, own.error());
      continue;
    }
    GroupLag lag;
    for (const auto& [partition, readers] : readers_in(group, *own)) {
      lag.push_back({partition, std::nullopt, ranges.at(partition), readers});
      if (own->offsets.contains(partition)) lag.back().committed = own->offsets.at(partition);
      if (own->unreadable.contains(partition)) {
        lag.back().offset_error = own->unreadable.at(partition);
      }
    }
    lags.emplace(group.name, std::move(lag));
  }
  return lags;
}

void add_lag_times(const RetryingClient& kafka, Answers<std::string, GroupLag>& lags) {
  constexpr Duration clock_slack = 2s;
  std::vector<PartitionLag*> behind;
  std::map<TopicPartition, std::set<Offset>> offsets;
  for (auto& [group, lag] : lags) {
    if (!lag) continue;
    for (PartitionLag& each : *lag) {
      if (!each.lag()) continue;
      if (*each.lag() <= 0) each.lag_time = 0ms;
      if (*each.lag() <= 0 || each.log->start == each.log->end) continue;
      behind.push_back(&each);
      offsets[each.partition].insert(each.committed->offset);
    }
  }
  const WallTime now = wall_time_now();
  const auto times =
      find_record_times(kafka.client, offsets, std::chrono::steady_clock::now() + kafka.retry_time);
  for (PartitionLag* each : behind) {
    const auto time = times.find({each->partition, each->committed->offset});
    if (time == times.end() || time->second > now + clock_slack) continue;
    each->lag_time = std::max(now - time->second, 0ms);
  }
}

void add_holding_transactions(KafkaClient& client, Answers<std::string, GroupLag>& lags) {
  if (!require_transaction_requests(client)) return;
  std::map<TopicPartition, std::vector<PartitionLag*>> readers;
  std::set<TopicPartition> lagging;
  for (auto& [group, lag] : lags) {
    if (!lag) continue;
    for (PartitionLag& each : *lag) {
      if (each.committed) readers[each.partition].push_back(&each);
      if (each.lag() > 0) lagging.insert(each.partition);
    }
  }
  const OpenTransactions open = find_open_transactions({client, 0s}, lagging);
  for (const OpenTransaction& transaction : open.found) {
    for (PartitionLag* reader : readers[transaction.name()]) {
      const Offset committed = reader->committed->offset;
      const bool hangs_ahead = transaction.standing == TransactionStanding::hanging &&
                               committed <= transaction.start_offset;
      if (!reader->held_by && (hangs_ahead || transaction.stops_reader_at(committed))) {
        reader->held_by = transaction;
      }
    }
  }
}

std::optional<Duration> longest_lag_time(const GroupLag& lag) {
  std::optional<Duration> longest;
  for (const PartitionLag& partition : lag) {
    if (!partition.lag_time) return std::nullopt;
    longest = std::max(longest, partition.lag_time);
  }
  return longest;
}

std::optional<std::int64_t> total_lag(const GroupLag& lag) {
  std::int64_t total = 0;
  for (const PartitionLag& partition : lag) {
    if (!partition.lag()) return std::nullopt;
    total += std::max<std::int64_t>(*partition.lag(), 0);
  }
  return total;
}

}  // namespace regent
