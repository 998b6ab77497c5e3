#pragma once

// Shows the stored work in a snapshot of Apache Kafka as Regent's controller would show its own.

#include "admin/serve/jobs/job_store.h"

namespace regent {

/// Adds the capabilities, jobs and expiries. The snapshot may be older than `work`. Of the jobs
/// that have ended, only `wanted` comes with its moves.
void show_work(Snapshot& snapshot, const StoredWork& work, std::optional<JobId> wanted);

/// The move's partition. Null if its topic is missing, or is another one of the same name.
const PartitionState* partition_of(const Metadata& metadata, const ServedMove& move);
/// The overrides that hold the config. Null likewise, and if its broker is unknown.
const Overrides* overrides_of(const Metadata& metadata, const TimedConfig& config);
/// Whether `value` is the one that the timer is to take back.
bool is_timed_value(const TimedConfig& config, const std::optional<std::string>& value);
std::optional<std::string> override_in(const Overrides& overrides, const std::string& key);

/// What stays undone while nobody carries out `work`, a sentence for each job and timed config.
std::vector<std::string> describe_unattended(const StoredWork& work, WallTime now);

}  // namespace regent
