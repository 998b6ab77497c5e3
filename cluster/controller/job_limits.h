#pragma once

// What the controller's jobs and timed configs share with those that `regent serve` runs on Apache
// Kafka.

#include "cluster/model/admin_requests.h"

namespace regent {

/// How far back `--rollback` reaches.
inline constexpr std::size_t ended_jobs_kept = 20;

/// The record with whichever limits the request gives.
JobRecord with_limits(JobRecord record, const StartReassignment& request);

/// Refuses a span for which no config can be timed.
Status check_config_lifetime(Duration lifetime);

// The details of a job's events in the history.
std::string describe_job_start(const JobRecord& record, std::int64_t moves);
std::string describe_new_limits(const JobRecord& record);
/// `missed` moves did not reach their targets.
std::string describe_job_end(JobId job, std::int64_t missed);

}  // namespace regent
