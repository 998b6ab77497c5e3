#pragma once

// What groups were reading when a snapshot's rates were measured. docs/balancing.md says how each
// figure is found. Whatever is absent is unknown, not zero.

#include "cluster/base/ids.h"
#include "cluster/base/time.h"

namespace regent {

/// How far a group has come in one partition.
struct GroupProgress {
  std::string topic;
  PartitionIndex partition = 0;
  Offset committed = 0;
  bool assigned = false;                  ///< To one of its members.
  std::optional<std::int64_t> lag;        ///< In offsets.
  std::optional<Duration> lag_ms;         ///< How long the next record has been waiting.
  std::optional<WallTime> oldest_unread;  ///< That record's timestamp, which retention goes by.
  std::optional<bool> advancing;          ///< Whether the committed offset is rising.
  std::optional<Duration> still_for_ms;   ///< How long it was seen not to rise.
  std::optional<double> records_per_second;
  std::optional<std::int64_t> bytes_per_second;

  TopicPartition name() const { return {topic, partition}; }
  REGENT_FIELDS(topic, partition, committed, assigned, lag, lag_ms, oldest_unread, advancing,
                still_for_ms, records_per_second, bytes_per_second)
};

struct GroupActivity {
  std::string name;
  std::string type = "classic";
  std::optional<std::string> state;  ///< In Kafka's words.
  std::optional<std::int32_t> members;
  /// For a group without members, when its offsets began to age, if the offsets topic shows that.
  std::optional<WallTime> idle_since;
  /// Its last commits were wanted but could not be read, so it was only watched for seconds.
  bool briefly_watched = false;
  std::vector<GroupProgress> offsets;  ///< By topic and partition.
  REGENT_FIELDS(name, type, state, members, idle_since, briefly_watched, offsets)
};

struct Activity {
  Duration window_ms{};
  std::optional<std::vector<GroupActivity>> groups;  ///< By name. None unless asked for.
  std::vector<std::string> group_gaps;               ///< Why groups or offsets may be missing.
  REGENT_FIELDS(window_ms, groups, group_gaps)
};

}  // namespace regent
