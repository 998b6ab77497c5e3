#pragma once

// The pure decisions about a job on Apache Kafka. Each snapshot here is Kafka's own, without
// show_work(), and is not stale.

#include "admin/serve/jobs/job_store.h"

namespace regent {

/// The job that carries out a request which the rules have accepted. `rollback` is their answer.
/// Without a throttle of its own, it keeps that of those of its moves which are running already.
ServedJob make_job(const Snapshot& snapshot, const StartReassignment& request,
                   const std::vector<Assignment>& rollback, JobRecord record, Instant now);

/// Ends the moves of partitions that later jobs have `claimed`, and adds the job's own to those.
void yield_to_later_jobs(ServedJob& job, std::set<TopicPartition>& claimed);

/// Updates each move's stage. A move whose topic is missing is left as it is unless that topic is
/// among the `deleted`. Gives the partitions that someone else has cancelled or moved; if there are
/// any, the queued moves are given up, since starting them could undo that person's decision.
std::vector<TopicPartition> observe_job(ServedJob& job, const Metadata& metadata,
                                        const std::set<std::string>& deleted, Instant now);

/// The moves that are to be turned back, and that Kafka is still running.
std::vector<TopicPartition> moves_to_cancel(const ServedJob& job, const Metadata& metadata);
/// Whether the move has been turned back at a user's request, and is not stored as ended yet.
bool is_just_cancelled(const ServedMove& move);
/// The original lists of those moves, where the cancel has left them in another order.
std::vector<Assignment> lists_to_restore(const ServedJob& job, const Metadata& metadata);
std::vector<Assignment> running_moves(const ServedJob& job);

/// The positions of the queued moves that have room, and that pass every guard now.
std::vector<std::size_t> moves_to_start(const ServedJob& job, const Snapshot& snapshot);

/// Jobs that must have one throttle, since their moves meet on brokers: the lowest of theirs.
struct ThrottleGroup {
  std::set<JobId> jobs;
  std::int64_t rate = 0;
  BrokerList brokers;
};

/// Covers the running jobs that have a throttle.
std::vector<ThrottleGroup> throttle_groups(const StoredWork& work);

}  // namespace regent
