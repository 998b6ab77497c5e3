#pragma once

// The part of a plan that names log directories: whether it can be carried out, what it copies, how
// far it has come and what undoes it. All of it needs a snapshot with statuses.

#include "admin/plan/progress.h"
#include "cluster/base/result.h"

namespace regent {

struct ReplicaName {
  std::string topic;
  PartitionIndex partition = 0;
  BrokerId broker{};
  TopicPartition name() const { return {topic, partition}; }
  auto operator<=>(const ReplicaName&) const = default;
  REGENT_FIELDS(topic, partition, broker)
};

/// "orders-0 on broker 1", printable.
std::string name_replica(const ReplicaName& replica);

/// The directory of each replica that a plan does not leave to "any", as its broker spells it.
using LogDirPlan = std::map<ReplicaName, std::string>;

/// As the other plan_to_json(), with these directories in place of "any".
std::string plan_to_json(const std::vector<Assignment>& plan, const LogDirPlan& log_dirs);

/// Where the replicas are going that their brokers are moving now.
LogDirPlan log_dir_moves_in_progress(const Snapshot& snapshot);

/// Whether the broker has no other directory, so that any replica of its must be in this one.
bool is_only_log_dir(const Snapshot& snapshot, BrokerId broker, const std::string& path);
/// The plan without its brokers that have only one directory.
LogDirPlan with_a_choice(const Snapshot& snapshot, LogDirPlan plan);
/// Null if the broker has not told the directory's size.
const DirectoryUsage* usage_of(const Snapshot& snapshot, BrokerId broker, const std::string& path);
/// What may be copied into a directory. The rest of its free space is for the writes meanwhile.
std::int64_t room_for_copies(const DirectoryUsage& usage);
/// A disk with less free is nearly full: 10%, or on a disk so large that this would be over 10 GiB,
/// 10 GiB or 5%.
std::int64_t low_space_bytes(const DirectoryUsage& usage);

/// Whether the replica's move between directories cannot be cancelled. Kafka cancels one by sending
/// the replica to the directory that it is in, and refuses that while the directory is cordoned.
bool cannot_turn_back(const Snapshot& snapshot, const ReplicaName& replica);

/// Refuses a plan that would put a replica in a directory that has failed, is cordoned or lacks
/// room, or on a broker that has not answered. A replica that is in place already always passes.
/// Last, and only without `additional`, it fails as reassignment_in_progress if a replica is on its
/// way to another directory.
Status check_log_dir_plan(const Snapshot& snapshot, const LogDirPlan& plan, bool additional);

/// The directories that the plan which undoes this one must name: those of the replicas that it
/// moves to another directory, or takes off a broker that has several.
LogDirPlan log_dir_rollback(const Snapshot& snapshot, const std::vector<Assignment>& partitions,
                            const LogDirPlan& plan);

struct LogDirChange {
  BrokerId broker{};
  std::string path;
  std::optional<std::int64_t> total_bytes;  ///< Of its file system.
  std::optional<std::int64_t> free_bytes;
  std::int64_t bytes_before = 0;  ///< Of replicas. One that is moving counts where it is going.
  std::int64_t bytes_after = 0;
  std::int64_t bytes_in = 0;  ///< Yet to be copied there, by this plan and by moves in progress.
  REGENT_FIELDS(broker, path, total_bytes, free_bytes, bytes_before, bytes_after, bytes_in)
};

struct LogDirSummary {
  std::int64_t moves = 0;  ///< Between the directories of one broker; new replicas do not count.
  std::int64_t bytes = 0;
  std::optional<std::int64_t> throttle;
  std::optional<Duration> duration_ms;  ///< The busiest broker's, at the throttle.
  std::vector<LogDirChange> directories;
  REGENT_FIELDS(moves, bytes, throttle, duration_ms, directories)
};

/// Covers every directory of the plan's brokers, and of `also`.
LogDirSummary summarise_log_dirs(const Snapshot& snapshot, const LogDirPlan& plan,
                                 std::optional<std::int64_t> throttle = {},
                                 const BrokerList& also = {});

/// `blocked` means that the broker does not say where the replica is.
struct LogDirMove {
  std::string topic;
  PartitionIndex partition = 0;
  BrokerId broker{};
  MoveState state = MoveState::done;
  std::string target;
  std::optional<std::string> log_dir;
  std::optional<std::string> future_log_dir;
  std::optional<std::int64_t> bytes_total;
  std::optional<std::int64_t> bytes_done;
  ReplicaName replica() const { return {topic, partition, broker}; }
  REGENT_FIELDS(topic, partition, broker, state, target, log_dir, future_log_dir, bytes_total,
                bytes_done)
};

/// By broker, topic and partition, as Kafka lists them. `partitions` is the progress of the same
/// plan's moves between brokers, which says whether a replica is still to come.
std::vector<LogDirMove> log_dir_progress(const Snapshot& snapshot, const LogDirPlan& plan,
                                         const Progress& partitions);
/// The first of mismatch, blocked, running and done that any of them is in.
MoveState state_of(const std::vector<LogDirMove>& moves);

}  // namespace regent
