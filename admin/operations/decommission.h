#pragma once

// Decommissioning keeps no state of its own: each step is worked out from the cluster, so it can
// be interrupted and run again at any point.

#include "admin/backend/backend.h"
#include "admin/plan/plan.h"

namespace regent {

struct Evacuation {
  /// The moves to start. Its summary covers only those.
  Plan plan;
  /// Moves off the broker that are running or queued already, at their targets.
  std::vector<Assignment> under_way;

  /// What to wait for. Empty once the broker holds nothing.
  std::vector<Assignment> all_moves() const;
};

/// The broker's partitions that have no leader to copy from.
std::vector<TopicPartition> stranded_partitions(const Metadata& metadata, BrokerId broker);

/// One copy for each of the broker's replicas, onto `targets` or else any live broker that is not
/// drained. `unsafe` while a partition is stranded or has nowhere to go.
Result<Evacuation> plan_evacuation(const Snapshot& snapshot, BrokerId broker,
                                   const std::optional<BrokerList>& targets,
                                   std::optional<std::int64_t> throttle);

/// Starts the new moves, or else gives those under way the throttle. No job if there was neither.
/// `followed` is as for start_reassignment().
Result<std::optional<JobId>> start_evacuation(Backend& backend, const Evacuation& evacuation,
                                              std::optional<std::int64_t> throttle, bool followed);

/// On Apache Kafka, for a broker that holds nothing: takes off the throttles of the moves that
/// emptied it, if those ended with nobody waiting for them.
Status release_leftover_throttles(Backend& backend, const Metadata& metadata, BrokerId broker);

/// Stops a broker that held nothing in `metadata`, if it is up, and then forgets it.
Status retire_broker(Backend& backend, const Metadata& metadata, BrokerId broker, Duration timeout);

/// Whether a broker that the cluster does not have was once part of it, and so is not a typo.
/// Apache Kafka has no history, so there it goes by remember_member() and by leftover throttles.
bool was_once_a_member(Backend& backend, const Metadata& metadata, BrokerId broker);
/// Notes on this machine that a broker of Apache Kafka is being decommissioned, if it can.
void remember_member(Backend& backend, BrokerId broker);

}  // namespace regent
