#pragma once

#include <deque>

#include "tests/sim/cluster/machine.h"

namespace regent::sim {

/// Which committed records the brokers may remove in a run.
struct Cleaning {
  bool deletes = false;
  bool compacts = false;
};

struct ClusterOptions {
  std::uint64_t seed = 1;
  int brokers = 3;
  Loss loss = Loss::forbidden;
  std::vector<std::string> log_dirs{"/data"};
  ConfigMap settings;  ///< Every broker's server.properties.
  std::size_t commit_bytes = max_commit_bytes;
  Cleaning cleaning;
  bool trace = false;  ///< Print what the brokers log and what is done to them.
};

/// Shipped brokers 1, 2, 3, ... on simulated machines, under the checker's eye. None is started.
/// Only one may exist at a time, since there is one log sink.
class Cluster : public World {
 public:
  explicit Cluster(const ClusterOptions& options);
  ~Cluster();

  Random& random() { return scheduler.random(); }
  const BrokerList& ids() const { return ids_; }
  Machine& machine(BrokerId id) { return machines_.at(raw(id) - 1); }
  std::deque<Machine>& machines() { return machines_; }
  const Metadata& stored() const { return checker.stored(); }
  std::optional<BrokerId> controller() const;

  /// Cuts or mends both directions between the broker and each of `others`.
  void set_cut(BrokerId broker, const BrokerList& others, bool cut);
  /// Ends every fault of the network, store, disks and paused processes. It restarts nothing.
  void heal();

  Cleaning cleaning;
  /// Runs, between steps, just after each commit has taken effect.
  std::function<void(BrokerId writer)> after_commit;

 private:
  BrokerList ids_;
  std::deque<Machine> machines_;
};

}  // namespace regent::sim
