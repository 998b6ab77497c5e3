#include "admin/records/group_lag.h"

namespace regent {
namespace {

using PartitionReaders = std::map<TopicPartition, std::optional<std::size_t>>;

PartitionReaders readers_in(const ConsumerGroup& group, const GroupOffsets& offsets) {
  PartitionReaders readers;
  for (const auto& [partition, offset] : offsets) readers[partition] = std::nullopt;
  for (std::size_t member = 0; member < group.members.size(); ++member) {
    for (const TopicPartition& held : group.members[member].assignment) readers[held] = member;
  }
  return readers;
}

}  // namespace

Answers<std::string, GroupLag> measure_lag(const Inquiry& inquiry,
                                           const std::vector<ConsumerGroup>& groups) {
  GroupNames names;
  for (const ConsumerGroup& group : groups) names.insert(group.name);
  // Commits are read before the logs' ends, so that a busy group never seems to be ahead of them.
  const auto offsets = fetch_group_offsets(inquiry, names);
  std::set<TopicPartition> partitions;
  for (const ConsumerGroup& group : groups) {
    if (const auto& own = offsets.at(group.name))
      partitions.merge(keys_in(readers_in(group, *own)));
  }
  const auto ranges = find_ranges(inquiry, partitions);

  Answers<std::string, GroupLag> lags;
  for (const ConsumerGroup& group : groups) {
    const Result<GroupOffsets>& own = offsets.at(group.name);
    if (!own) {
      lags.emplace(group.name, own.error());
      continue;
    }
    GroupLag lag;
    for (const auto& [partition, member] : readers_in(group, *own)) {
      lag.push_back({partition, std::nullopt, ranges.at(partition), member});
      if (own->contains(partition)) lag.back().committed = own->at(partition);
    }
    lags.emplace(group.name, std::move(lag));
  }
  return lags;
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
