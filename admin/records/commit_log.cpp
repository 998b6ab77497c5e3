#include "admin/records/commit_log.h"

#include "admin/records/fetch_by_name.h"
#include "admin/records/leader_queries.h"
#include "admin/records/topic_directory.h"
#include "cluster/config/group_settings.h"
#include "cluster/model/topic_name.h"
#include "cluster/records/record_batch.h"

namespace regent {
namespace {

/// A partition of no more than this is read whole, which shows when an idle group last committed.
constexpr std::int64_t small_commit_log_bytes = 256 * kibibyte;
/// The most offsets that are read of a larger one.
constexpr Offset most_logged_commits = 8000;
constexpr std::int32_t most_commit_log_bytes = mebibyte;
constexpr Duration commit_log_wait = 3s;
/// Each reads from one segment, so this allows for a few that compaction has left small.
constexpr int most_commit_log_fetches = 5;

/// The reading of one partition of the offsets topic.
struct CommitLogCursor {
  BrokerId leader{};
  Offset next = 0;
  Offset end = 0;
  std::optional<WallTime> complete_from;  ///< None until the first record gives it.
  std::map<std::string, LoggedCommits> groups;
};

/// Every key begins with its type and the group, and every value with its version. Types 0 and 1
/// are commits, whose value goes on with the offset. Type 2 is a classic group, whose value goes on
/// with its protocol type (OffsetCommitValue.json, GroupMetadataValue.json).
void note_logged_record(CommitLogCursor& cursor, const Record& record) {
  constexpr std::int16_t classic_group_type = 2;
  if (record.offset < cursor.next) return;
  const WallTime time{Duration(record.timestamp)};
  if (!cursor.complete_from) cursor.complete_from = time;
  wire::Reader key(record.key.value_or(ByteView()), 0, false);
  std::int16_t type = 0;
  std::string name;
  key(type, name);
  const auto found = cursor.groups.find(name);
  if (!key.problem().empty() || found == cursor.groups.end() || type > classic_group_type) return;
  LoggedCommits& group = found->second;
  wire::Reader value(record.value.value_or(ByteView()), 0, false);
  wire::Version version = 0;
  if (type == classic_group_type) {
    std::string protocol_type;
    value(version, protocol_type);
    group.last_rebalance = protocol_type.empty() ? std::nullopt : std::optional(time);
    return;
  }
  TopicPartition partition;
  Offset offset = 0;
  key(partition.topic, partition.partition);
  value(version, offset);
  if (!key.problem().empty() || !value.problem().empty()) return;
  group.commits[partition].push_back({time, offset});
  group.last_commit = time;
}

Status note_logged_batches(CommitLogCursor& cursor, ByteView records) {
  while (const std::optional<BatchView> batch = take_batch(records)) {
    if ((batch->attributes() & batch_layout::control_bit) == 0) {
      REGENT_TRY(
          for_each_record(*batch, [&](const Record& it) { note_logged_record(cursor, it); }));
    }
    cursor.next = std::max(cursor.next, batch->end_offset());
  }
  return {};
}

using CommitLogCursors = std::map<PartitionIndex, CommitLogCursor>;

/// Drops the cursors of partitions whose offsets cannot be read.
void place_cursors(KafkaClient& client, CommitLogCursors& cursors, Instant deadline) {
  LeaderQueries queries(client);
  LeaderQueries::Indexes all;
  std::map<std::size_t, WallTime> times;
  const WallTime from = wall_time_now() - commit_history_span;
  for (const auto& [partition, cursor] : cursors) {
    all.push_back(queries.add({std::string(offsets_topic), partition}, cursor.leader));
    times[all.back()] = from;
  }
  const auto starts = queries.offsets(all, wire::earliest_timestamp);
  const auto ends = queries.offsets(all, wire::latest_timestamp);
  const auto sizes = queries.sizes(all);
  const auto recent = queries.look_up(times, deadline);
  for (const std::size_t index : all) {
    if (!starts.contains(index) || !ends.contains(index) || !recent.contains(index)) {
      cursors.erase(queries.name(index).partition);
      continue;
    }
    CommitLogCursor& cursor = cursors.at(queries.name(index).partition);
    cursor.end = *ends.at(index).offset;
    const auto& found = recent.at(index).found;
    const bool is_small = sizes.contains(index) && sizes.at(index) <= small_commit_log_bytes;
    const Offset wanted = found ? found->offset : cursor.end;
    cursor.next =
        is_small ? *starts.at(index).offset : std::max(wanted, cursor.end - most_logged_commits);
    if (cursor.next <= wanted) cursor.complete_from = from;
  }
}

/// Drops the cursors of partitions that cannot be read. False once nothing is left to read.
bool advance_cursors(KafkaClient& client, CommitLogCursors& cursors) {
  std::map<BrokerId, FetchByName> requests;
  for (const auto& [partition, cursor] : cursors) {
    if (cursor.next >= cursor.end) continue;
    auto& topics = requests[cursor.leader].topics;
    if (topics.empty()) topics.push_back({std::string(offsets_topic)});
    topics.back().partitions.push_back(
        {.index = partition, .fetch_offset = cursor.next, .max_bytes = most_commit_log_bytes});
  }
  for (const auto& [broker, response] : client.ask_each(requests, {.wait = commit_log_wait})) {
    if (!response) {
      std::erase_if(cursors, [id = broker](const auto& it) { return it.second.leader == id; });
      continue;
    }
    for_each_partition(response->topics, [&](const TopicPartition& name, const auto& answer) {
      const auto cursor = cursors.find(name.partition);
      if (cursor == cursors.end()) return;
      if (answer.error != wire::KafkaError::none ||
          !note_logged_batches(cursor->second, answer.records)) {
        cursors.erase(cursor);
      }
    });
  }
  return !requests.empty();
}

}  // namespace

std::map<std::string, LoggedCommits> read_commit_log(const RetryingClient& kafka,
                                                     const GroupNames& groups, Instant deadline) {
  if (groups.empty()) return {};
  const std::string topic(offsets_topic);
  const Result<TopicDirectory> directory = TopicDirectory::read(kafka.client, std::set{topic});
  if (!directory) return {};
  const auto partitions = directory->partitions_of(topic);
  if (!partitions || partitions->empty()) return {};
  CommitLogCursors cursors;
  for (const std::string& group : groups) {
    const PartitionIndex home = offsets_partition_of(group, partitions->size());
    const Result<BrokerId> leader = directory->leader_of({topic, home});
    if (!leader) continue;
    cursors[home].leader = *leader;
    cursors[home].groups[group] = {};
  }
  place_cursors(kafka.client, cursors, deadline);
  for (int fetches = 0; fetches < most_commit_log_fetches; ++fetches) {
    if (std::chrono::steady_clock::now() >= deadline) break;
    if (!advance_cursors(kafka.client, cursors)) break;
  }
  std::map<std::string, LoggedCommits> logged;
  for (auto& [partition, cursor] : cursors) {
    if (cursor.next < cursor.end || !cursor.complete_from) continue;
    for (auto& entry : cursor.groups) entry.second.complete_from = *cursor.complete_from;
    logged.merge(cursor.groups);
  }
  return logged;
}

}  // namespace regent
