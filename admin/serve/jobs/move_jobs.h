#pragma once

#include "admin/serve/jobs/job_context.h"

namespace regent {

/// Reassignment jobs on Apache Kafka. A job or a cancel is stored before Kafka hears of it, and a
/// move is stored as ended only after its throttle is off. Each step is worked out from the store
/// and a new snapshot, so it can be repeated after any error or crash. For one thread at a time.
class MoveJobs {
 public:
  explicit MoveJobs(const JobContext& context) : context_(context) {}

  Result<JobStarted> start(const StartReassignment& request, const Principal& user);
  Result<Cancelled> cancel(const CancelReassignment& request, const Principal& user);
  /// Takes the throttles off those of the partitions that are at rest, and that no job is moving.
  Result<ReleasedThrottles> release(std::vector<TopicPartition> partitions);
  /// Advances every running job, and takes off what throttles ended ones still have.
  Status step();

 private:
  struct KeptThrottle {
    std::int64_t rate = 0;
    ThrottleWatch watch;
  };
  struct Setback {
    std::string message;
    Instant retry_at;
  };

  Result<Snapshot> look() const;
  ServedJob copy_of(JobId id) const { return *context_.store.read()->jobs.at(id); }
  std::vector<JobId> running_jobs() const;
  void record(const JobRecord& job, std::string detail, const std::string& user = {}) const;

  Status change_limits(JobId id, const StartReassignment& request, const Principal& user);
  Status advance(const Snapshot& snapshot);
  Status attempt(JobId id, const std::function<Status()>& action);
  std::set<std::string> deleted_topics(const Metadata& metadata);
  Status settle(ServedJob job, const Snapshot& snapshot, const std::set<std::string>& deleted);
  Status restore_order(const ServedJob& job) const;
  Result<std::string> elect_leaders(const ServedJob& job, const Metadata& metadata) const;
  Status lift_throttle(ServedJob job);
  Status keep_throttles(const Snapshot& snapshot);
  Status start_batch(ServedJob job, const Snapshot& snapshot);
  Status sweep();
  Status forget_old_jobs();

  const JobContext& context_;
  std::map<std::string, Instant> missing_since_;  ///< By topic.
  std::map<std::set<JobId>, KeptThrottle> throttles_;
  std::map<JobId, Setback> setbacks_;
  std::vector<TopicPartition> to_sweep_;
  Instant next_sweep_;
  Duration sweep_pause_{};
};

}  // namespace regent
