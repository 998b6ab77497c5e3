#pragma once

// Decommissioning keeps no state of its own: each step is worked out from the cluster, so it can
// be interrupted and run again at any point.

#include "admin/backend/backend.h"
#include "admin/plan/auto_throttle.h"
#include "admin/plan/evacuation.h"
#include "admin/plan/progress.h"

namespace regent {

struct DecommissionOptions {
  BrokerId broker{};
  std::optional<BrokerList> targets;
  std::optional<std::int64_t> throttle;
  bool wait = false;                ///< If false, only starts the moves.
  std::optional<Duration> timeout;  ///< For the moves of one round.
  bool auto_throttle = false;       ///< Adjusts `throttle` while it waits.
};

/// `emptied`: the broker holds no replicas but is still up, since the cluster cannot stop it.
REGENT_ENUM(DecommissionState, planned, moving, emptied, done, refused)

/// How far a decommission got. It is filled in even after a failure.
struct DecommissionReport {
  BrokerId broker{};
  DecommissionState state = DecommissionState::refused;
  std::optional<JobId> job_id;
  std::vector<Assignment> moves;
  PlanSummary summary;
  std::vector<TopicPartition> stranded;
  bool cordoned = false;
  std::vector<std::string> warnings;
  std::vector<ThrottleChange> throttle_changes;
  REGENT_FIELDS(broker, state, job_id, moves, summary, stranded, cordoned, warnings,
                throttle_changes)

  bool was_up = false;            ///< Whether the broker was up when the last round began.
  bool was_gone_already = false;  ///< There was nothing left to do.
};

/// Each is called as that step is reached, with the report up to date.
struct DecommissionEvents {
  Callback<const Evacuation&> planned = [](const Evacuation&) {};
  Task cordoned = [] {};
  Task started = [] {};
  Callback<const Progress&> progressed = [](const Progress&) {};
  Callback<const ThrottleChange&> throttled = [](const ThrottleChange&) {};
};

/// Plans one round on a snapshot with statuses, and changes nothing.
Result<Evacuation> plan_decommission(const Snapshot& snapshot, const DecommissionOptions& options,
                                     DecommissionReport& report);

/// Cordons the broker, moves its replicas off, and then stops and forgets it, as far as the options
/// and the cluster allow.
Status decommission(Backend& backend, const DecommissionOptions& options,
                    const DecommissionEvents& events, DecommissionReport& report);

/// Whether an unlisted broker id once belonged to the cluster, and so is not a typo. On a cluster
/// without history, this relies on a local marker file and on leftover throttles.
bool was_once_a_member(Backend& backend, const Metadata& metadata, BrokerId broker);

}  // namespace regent
