#include "admin/records/unread_records.h"

#include "admin/records/records_backend.h"
#include "cluster/base/text.h"
#include "cluster/wire/describe_cluster.h"

namespace regent {
namespace {

void add_unread(UnreadRecords& unread, const std::string& group, const GroupPosition& position,
                const std::map<TopicPartition, LogRange>& ranges) {
  std::map<TopicPartition, Error> unknown;
  for (const TopicPartition& partition : position.partitions()) {
    const auto found = ranges.find(partition);
    if (found == ranges.end()) continue;
    const LogRange& range = found->second;
    if (position.unreadable.contains(partition)) {
      unknown.emplace(partition, position.unreadable.at(partition));
    } else if (position.without_offset.contains(partition)) {
      unknown.emplace(partition, fail(ErrorCode::failed, "Kafka gives share group '{}' no offset",
                                      printable(group)));
    } else {
      const GroupOffset& next = position.offsets.at(partition);
      const std::int64_t count = next.most_unread(range.end - range.nearest_to(next.offset));
      if (count > 0) unread.by_group[group][partition] = count;
    }
  }
  if (!unknown.empty()) unread.unknown_groups.emplace(group, joined_by_cause(unknown));
}

}  // namespace

Status check_no_group_is_hidden(KafkaClient& client) {
  constexpr std::int32_t describe_operation = 1 << 8;
  const auto cluster =
      client.ask_any(wire::DescribeClusterRequest{.include_authorized_operations = true});
  if (!cluster) return cluster.error().code == ErrorCode::unsupported ? Status() : cluster.error();
  const std::int32_t allowed = cluster->authorized_operations;
  if (allowed == wire::operations_not_reported || (allowed & describe_operation) != 0) return {};
  return fail(ErrorCode::not_authorized,
              "without Describe on the cluster, Kafka hides the groups that this client may not "
              "describe");
}

std::map<std::string, std::int64_t> UnreadRecords::totals() const {
  std::map<std::string, std::int64_t> sums;
  for (const auto& [group, counts] : by_group) {
    for (const auto& [partition, count] : counts) sums[group] += count;
  }
  return sums;
}

std::vector<Error> UnreadRecords::gaps() const {
  std::vector<Error> all = listing_gaps;
  for (const auto& [group, error] : unknown_groups) all.push_back(error);
  return all;
}

UnreadRecords find_unread(RecordsBackend& records,
                          const std::map<TopicPartition, LogRange>& ranges) {
  std::map<TopicPartition, LogRange> with_records = ranges;
  std::erase_if(with_records,
                [](const auto& entry) { return entry.second.start >= entry.second.end; });
  if (with_records.empty()) return {};

  const Result<GroupListing> listing =
      records.list_groups({GroupScope::all, /*checks_hidden=*/true});
  if (!listing) return {.listing_gaps = {listing.error()}};
  UnreadRecords unread{.listing_gaps = listing->gaps};
  if (listing->hidden) unread.listing_gaps.push_back(*listing->hidden);
  GroupKinds kinds;
  for (const ListedGroup& group : listing->groups) kinds[group.name] = group.kind();
  for (const auto& [group, position] : records.group_positions(kinds)) {
    if (position) {
      add_unread(unread, group, *position, with_records);
      if (kinds.at(group) == GroupKind::share && unread.by_group.contains(group)) {
        unread.upper_bounds.insert(group);
      }
    } else {
      unread.unknown_groups.emplace(group, position.error());
    }
  }
  return unread;
}

}  // namespace regent
