#pragma once

#include "admin/backend/backend.h"
#include "admin/operations/restart_command.h"
#include "admin/operations/state_file.h"

namespace regent {

/// A restart in progress. It is saved before its command runs, so that a later run can check
/// against the cluster whether the broker has restarted.
struct BegunRestart {
  BrokerId broker{};
  Incarnation incarnation{};  ///< With `run`, identifies the process before the restart.
  RunId run;
  ProcessMark command;
  // For Apache Kafka, which has no run ids and may not report the address of a stopped broker.
  Endpoint endpoint;
  bool old_run_ended = false;
  REGENT_FIELDS(broker, incarnation, run, command, endpoint, old_run_ended)

  BrokerRun old_run() const { return {incarnation, run, old_run_ended}; }
};

/// Addresses to resume with, in case the roll stops the only broker that the user named.
struct SavedAddresses {
  std::string named;  ///< How the user named the cluster.
  std::vector<Endpoint> bootstrap_servers;
  std::vector<std::string> admin_urls;
  REGENT_FIELDS(named, bootstrap_servers, admin_urls)
};

struct RollState {
  std::int32_t roll_state_version = 0;
  std::string cluster_id;
  WallTime started;
  BrokerList done;  ///< Restarted and in sync again, in order.
  std::vector<BegunRestart> restarting;
  SavedAddresses way_back;
  REGENT_FIELDS(roll_state_version, cluster_id, started, done, restarting, way_back)

  bool has_begun() const { return !done.empty() || !restarting.empty(); }
  BrokerList restarting_brokers() const;
};

/// regent/roll-CLUSTER.json under $XDG_STATE_HOME or ~/.local/state: the same from any directory.
Result<std::string> default_roll_state_path(std::string_view cluster_id);

/// What is recorded at `path`, or a new state if nothing is. Another cluster's file is
/// wrong_cluster. `start_over` forgets what was done but not a restart in progress, whose broker
/// may be down.
Result<RollState> load_roll_state(const std::string& path, const std::string& cluster_id,
                                  bool start_over);

/// Finds the latest roll interrupted mid-restart whose cluster was given as exactly `named`. It
/// looks at `path` if there is one, and otherwise at the default paths.
std::optional<RollState> find_interrupted_roll(const std::optional<std::string>& path,
                                               std::string_view named);

/// If the roll has not begun, it removes the file instead.
Status save_roll_state(const StateFile& file, const RollState& state);

}  // namespace regent
