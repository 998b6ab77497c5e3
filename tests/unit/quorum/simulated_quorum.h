#pragma once

#include <doctest/doctest.h>

#include <list>
#include <set>

#include "cluster/quorum/quorum_store.h"
#include "cluster/store/quorum_control.h"
#include "tests/sim/world/sim_disk.h"
#include "tests/sim/world/sim_network.h"

namespace regent::sim {

/// The first and last seed in REGENT_QUORUM_SEEDS, or else 1 and `usual_count`.
std::pair<std::int64_t, std::int64_t> chosen_seeds(int usual_count);

/// What every controller was told, checked against every load that a later one makes.
class CommitLedger {
 public:
  std::string next_key(ControllerEpoch epoch);
  void on_claimed(ControllerEpoch epoch);
  void on_loaded(ControllerEpoch epoch, const StoreContents& contents);
  void on_committed(const std::string& key, const Status& outcome);

  std::int64_t acknowledged = 0;
  std::int64_t loads = 0;

 private:
  struct Change {
    ControllerEpoch epoch{};
    std::optional<bool> made;  ///< Known from its outcome, or from a later epoch's load.
  };
  void settle(const std::string& key, bool made);

  std::map<std::string, Change> changes_;
  std::set<ControllerEpoch> claimed_;
};

/// The shipped quorum store on simulated machines. Each runs a bare controller, which claims the
/// seat when elected and commits new keys until it is fenced.
class SimulatedQuorum {
 public:
  class Broker {
   public:
    Broker(SimulatedQuorum& world, int id);
    ~Broker();

    void start();
    void kill();
    void lose_power();
    void wipe();
    bool is_running() const { return process_ != nullptr; }
    SimLoop& loop();
    StoreHealth health() const;
    /// Runs as the process, now or when it resumes.
    void control(const Callback<QuorumControl&>& action);
    bool is_controller() const;

    BrokerConfig config;
    std::string cluster_id;
    SimDisk disk;

   private:
    struct Process;
    void listen();
    void act();

    SimulatedQuorum& world_;
    std::unique_ptr<Process> process_;
  };

  /// Brokers 1 to `voters` are the voters. None has been started.
  SimulatedQuorum(std::uint64_t seed, int voters, int brokers);

  Broker& broker(int id) { return *std::next(brokers.begin(), id - 1); }
  /// Starts whatever is down, and mends every fault.
  void heal();
  /// Each fails the test unless it happens within a simulated minute.
  void await(const std::function<bool()>& condition);
  void await_commit();
  /// Until every running broker sees one leader, who is the controller, and all voters voting.
  Broker& await_whole();

  Scheduler scheduler;
  SimNetwork network{scheduler};
  CommitLedger ledger;
  std::list<Broker> brokers;
};

}  // namespace regent::sim
