#pragma once

#include <memory>

#include "cluster/broker/broker.h"
#include "cluster/broker/control/process_heartbeats.h"
#include "tests/sim/checks/checker.h"
#include "tests/sim/world/sim_disk.h"
#include "tests/sim/world/sim_network.h"
#include "tests/sim/world/sim_store.h"

namespace regent::sim {

/// Everything that the machines of one run share.
struct World {
  World(std::uint64_t seed, Loss loss) : scheduler(seed), checker(loss) {}

  Scheduler scheduler;
  SimNetwork network{scheduler};
  SimStore store{scheduler};
  Checker checker;
};

Endpoint endpoint_of(BrokerId broker);

/// A machine with a disk, and at times a broker process. Call it between steps, never from inside
/// one of its own broker's callbacks.
class Machine {
 public:
  Machine(World& world, BrokerConfig config);
  ~Machine() { kill(); }

  BrokerId id() const { return config_.id; }
  const SimNetwork::Host& host() const { return config_.listener.host; }
  SimDisk& disk() { return disk_; }
  bool is_running() const { return process_ != nullptr; }
  bool is_paused() const { return process_ && process_->loop.paused(); }
  /// It must be running.
  Broker& broker() { return *process_->broker; }
  /// Why its last process failed to start, or exited by itself.
  const Status& last_exit() const { return last_exit_; }

  // Each does nothing where it makes no sense, such as pausing a broker that is not running.
  void start();
  void terminate();  ///< SIGTERM
  void kill();       ///< SIGKILL
  void pause();      ///< SIGSTOP
  void resume();     ///< SIGCONT
  /// Until resume(), the event loop is stuck in one task while the rest of the process runs.
  void block_loop();
  /// The machine stays off until the next start.
  void lose_power();
  void stall_disk(bool stalled);
  /// Whether the whole machine dies, or only the process, when its disk halts
  /// (SimDisk::halt_after).
  void set_halt_cuts_power(bool cuts) { halt_cuts_power_ = cuts; }

  // Mistakes that take effect at the next start.
  void set_clock_error(Duration error) { clock_error_ = error; }
  ConfigMap& file() { return config_.file; }
  /// Leaves an empty mount point. False if it could not, as when it is unmounted already.
  bool unmount(const std::string& log_dir);
  /// Hides whatever was written to the mount points meanwhile.
  void remount_all();
  bool has_unmounted() const { return !unmounted_.empty(); }

  /// Runs `task` on the broker's loop, unless the process ends first.
  void run(Callback<Broker&> task);

 private:
  struct Process {
    Process(World& world, BrokerId id, Duration clock_skew);

    SimLoop loop;
    std::unique_ptr<Network> network;
    std::unique_ptr<MetadataStore> store;
    SimLoop heartbeat_loop;
    std::unique_ptr<Network> heartbeat_network;
    ProcessHeartbeats heartbeats{heartbeat_loop, *heartbeat_network};
    std::unique_ptr<Broker> broker;
    bool exiting = false;
    Lifetime lifetime;
  };

  void after_task();
  void exit_soon();
  void exit_now();
  void end_process();

  World& world_;
  BrokerConfig config_;
  Duration clock_skew_;
  Duration clock_error_{};
  std::set<std::string> unmounted_;
  SimDisk disk_;
  bool halt_cuts_power_ = false;
  Status last_exit_;
  std::unique_ptr<Process> process_;
};

}  // namespace regent::sim
