#pragma once

// How far moves have come, and what holds them up. Bytes and times need a snapshot with statuses.

#include "admin/snapshot/snapshot.h"

namespace regent {

/// `mismatch`: the partition is neither where the plan says nor on its way there.
REGENT_ENUM(MoveState, done, running, blocked, mismatch)

// clang-format off
REGENT_ENUM(MoveBlocker,
  target_down,        // a broker of the target, which the move waits for, is down or stopping
  target_disk_full,
  no_leader,          // there is nobody to copy from
  throttle_too_low,   // producers write faster than the throttle lets the copies be made
  target_log_dir_failed,
  unsafe_to_start)    // a guard holds back a queued move
// clang-format on

struct MoveObstacle {
  MoveBlocker cause = MoveBlocker::target_down;
  BrokerList brokers;  ///< Those that are down, full, or held back by the throttle.
  /// For throttle_too_low: the bytes a second that the throttle must exceed.
  std::optional<std::int64_t> write_rate;
  std::string message;  ///< As in "target broker 4 is down".
  REGENT_FIELDS(cause, brokers, write_rate, message)
};

struct MoveProgress {
  std::string topic;
  PartitionIndex partition = 0;
  MoveState state = MoveState::done;
  std::optional<JobId> job_id;  ///< The job that is moving it, or that last did.
  bool queued = false;          ///< Waiting for its turn under max_concurrent.
  BrokerList replicas;          ///< Empty if the partition does not exist.
  BrokerList target;            ///< As the plan has it.
  BrokerList adding;
  BrokerList removing;
  std::optional<std::int64_t> bytes_total;  ///< Over all its new copies. None when unknown.
  std::optional<std::int64_t> bytes_done;
  std::optional<MoveObstacle> blocked_by;
  REGENT_FIELDS(topic, partition, state, job_id, queued, replicas, target, adding, removing,
                bytes_total, bytes_done, blocked_by)
};

struct Progress {
  /// Of the partitions' states, the first of: mismatch, blocked, running, done.
  MoveState state = MoveState::done;
  std::optional<std::int64_t> bytes_total;
  std::optional<std::int64_t> bytes_done;
  std::optional<Duration> time_left_ms;  ///< None unless every copy is catching up.
  std::vector<JobRecord> jobs;           ///< The running ones that these moves belong to.
  std::vector<MoveProgress> partitions;  ///< By topic and partition.
  REGENT_FIELDS(state, bytes_total, bytes_done, time_left_ms, jobs, partitions)

  std::int64_t count(MoveState wanted) const;
};

/// The progress of every partition of `plan`.
Progress progress_of(const Snapshot& snapshot, const std::vector<Assignment>& plan);

/// The partitions that are moving or queued. The totals cover the whole of their jobs.
Progress moves_in_progress(const Snapshot& snapshot);

}  // namespace regent
