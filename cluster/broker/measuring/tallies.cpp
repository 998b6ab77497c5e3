#include "cluster/broker/measuring/tallies.h"

#include <algorithm>

#include "cluster/model/partition_state.h"

namespace regent {
namespace {

void tally_led(const Partition& partition, BrokerId self, ReplicaTally& tally) {
  const PartitionState& state = partition.state();
  ++tally.leaders;
  for (const BrokerId follower : state.replicas) {
    if (follower == self || is_new_copy(state, follower)) continue;
    FollowerLag& lag = tally.followers[follower];
    if (const std::optional<Offset> end = partition.follower_end(follower)) {
      lag.records += std::max<Offset>(partition.log().end_offset() - *end, 0);
    } else {
      ++lag.unheard_partitions;
    }
  }
  if (!state.reassignment) return;
  for (const BrokerId target : state.reassignment->target) {
    if (is_new_copy(state, target)) tally.move_size_bytes += partition.log().size_bytes();
  }
}

void keep_furthest_behind(GroupLags& lags) {
  if (lags.listed.size() <= GroupLags::most_listed) return;
  std::ranges::nth_element(lags.listed, lags.listed.begin() + GroupLags::most_listed,
                           std::greater{}, &GroupTopicLag::records);
  lags.over_limit += std::ssize(lags.listed) - std::int64_t{GroupLags::most_listed};
  lags.listed.resize(GroupLags::most_listed);
}

void tally_group(const std::string& name, const GroupState& group, const Metadata& metadata,
                 const KnownWatermarks& watermarks, GroupLags& lags) {
  for (auto entry = group.offsets.begin(); entry != group.offsets.end();) {
    const std::string& topic_name = entry->first.topic;
    const Topic* topic = metadata.topic(topic_name);
    std::optional<std::int64_t> records;
    bool is_known = true;
    for (; entry != group.offsets.end() && entry->first.topic == topic_name; ++entry) {
      const auto& [partition, committed] = *entry;
      if (!is_for_present_topic(metadata, partition, committed) || committed.offset < 0) continue;
      const std::optional<Offset> end = watermarks.of({topic->id, partition.partition});
      is_known = is_known && end;
      records = records.value_or(0) + std::max<Offset>(end.value_or(0) - committed.offset, 0);
    }
    if (!is_known) {
      ++lags.unknown;
    } else if (records) {
      lags.listed.push_back({name, topic_name, *records});
      if (lags.listed.size() >= 2 * GroupLags::most_listed) keep_furthest_behind(lags);
    }
  }
}

}  // namespace

ReplicaTally tally_replicas(const PartitionTable& table, BrokerId self) {
  ReplicaTally tally{.replicas = std::ssize(table.partitions)};
  for (const auto& [key, partition] : table.partitions) {
    const std::int64_t size = partition.log().size_bytes();
    tally.size_bytes += size;
    if (is_out_of_sync(partition.state(), self)) ++tally.out_of_sync;
    if (is_new_copy(partition.state(), self)) tally.move_copied_bytes += size;
    if (partition.is_leader()) tally_led(partition, self, tally);
  }
  return tally;
}

std::int64_t count_out_of_sync(const PartitionTable& table, BrokerId self) {
  return std::ranges::count_if(table.partitions, [&](const auto& entry) {
    return is_out_of_sync(entry.second.state(), self);
  });
}

bool holds_offsets(GroupCoordinator& coordinator) {
  for (Shard* shard : coordinator.led_shards()) {
    for (const auto& [name, group] : shard->groups()) {
      if (!group.offsets.empty()) return true;
    }
  }
  return false;
}

GroupLags tally_groups(GroupCoordinator& coordinator, const Metadata& metadata,
                       const KnownWatermarks& watermarks) {
  GroupLags lags;
  for (Shard* shard : coordinator.led_shards()) {
    if (!shard->is_loaded()) continue;
    for (const auto& [name, group] : shard->groups()) {
      if (!group.exists()) continue;
      ++lags.groups;
      tally_group(name, group, metadata, watermarks, lags);
    }
  }
  keep_furthest_behind(lags);
  return lags;
}

}  // namespace regent
