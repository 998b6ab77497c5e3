#include "cluster/controller/job_limits.h"

#include "cluster/base/text.h"

namespace regent {
namespace {

std::string describe_limits(const JobRecord& record) {
  return fmt::format("{}, at most {} a broker",
                     record.throttle ? fmt::format("{} B/s", *record.throttle) : "no throttle",
                     counted(record.max_concurrent, "copy", "copies"));
}

}  // namespace

JobRecord with_limits(JobRecord record, const StartReassignment& request) {
  if (request.throttle) record.throttle = *request.throttle > 0 ? request.throttle : std::nullopt;
  if (request.max_concurrent) record.max_concurrent = *request.max_concurrent;
  return record;
}

Status check_config_lifetime(Duration lifetime) {
  // The limit keeps the sum with the present time far from overflowing.
  if (lifetime > 0ms && lifetime <= std::chrono::days(3650)) return {};
  return fail(ErrorCode::invalid_usage, "A timed setting lasts from 1 ms to 10 years.");
}

std::string describe_job_start(const JobRecord& record, std::int64_t moves) {
  return fmt::format("job {} started for {}: {}", record.id, counted(moves, "partition"),
                     describe_limits(record));
}

std::string describe_new_limits(const JobRecord& record) {
  return fmt::format("job {} now has {}", record.id, describe_limits(record));
}

std::string describe_job_end(JobId job, std::int64_t missed) {
  if (missed == 0) return fmt::format("job {} done", job);
  return fmt::format("job {} ended with {} cancelled or retargeted", job, counted(missed, "move"));
}

}  // namespace regent
