#pragma once

#include "admin/backend/backend.h"
#include "admin/operations/restart_command.h"
#include "cluster/sys/descriptor.h"

namespace regent {

/// A restart that was begun. It is on disk before its command runs, so that the cluster can tell
/// afterwards, whatever happened, whether the broker has restarted.
struct BegunRestart {
  BrokerId broker{};
  Incarnation incarnation{};  ///< With `run`, the broker as it was before.
  RunId run;
  ProcessMark command;
  // Apache Kafka tells neither a broker's run, nor always the address of one that is down.
  Endpoint endpoint;
  bool old_run_ended = false;
  REGENT_FIELDS(broker, incarnation, run, command, endpoint, old_run_ended)

  BrokerRun old_run() const { return {incarnation, run, old_run_ended}; }
};

/// The user may have named only the broker that the roll then leaves down, so the others are kept.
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

/// The latest roll that stopped in the middle of a restart on the cluster that was `named` just
/// so: the one at `path`, or else among those at the default paths.
std::optional<RollState> find_interrupted_roll(const std::optional<std::string>& path,
                                               std::string_view named);

/// The right to write a state file, held through a lock on FILE.lock until it is destroyed.
class RollStateFile {
 public:
  /// in_use if another roll has it.
  static Result<std::unique_ptr<RollStateFile>> lock(const std::string& path);
  RollStateFile(std::string path, Descriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}
  RollStateFile(const RollStateFile&) = delete;
  RollStateFile& operator=(const RollStateFile&) = delete;
  ~RollStateFile();

  /// Atomic and durable. A state that has not begun removes the file.
  Status save(const RollState& state) const;

 private:
  std::string path_;
  Descriptor lock_;
};

}  // namespace regent
