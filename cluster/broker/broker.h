#pragma once

#include <memory>

#include "cluster/broker/admin_port.h"
#include "cluster/config/files/broker_config.h"
#include "cluster/loop/event_loop.h"
#include "cluster/loop/network.h"
#include "cluster/store/metadata_store.h"

namespace regent {

class Accounts;
class Disk;
class Log;
class ProcessHeartbeats;

/// The outside world: real in regent-broker, simulated in tests. It must outlive the broker.
struct Platform {
  EventLoop& loop;
  Network& network;
  Disk& disk;
  MetadataStore& store;
  ProcessHeartbeats& heartbeats;  ///< On a loop of its own, which the broker cannot hold up.
  /// The inter-broker listener's, then each client listener's. If none, everyone may do anything.
  std::vector<const Accounts*> accounts;
};

/// One whole broker. Destroying it without stop() is a crash.
class Broker : public AdminPort {
 public:
  struct Handlers {
    /// Runs once, when the broker has first been admitted and has opened its partitions.
    Task on_ready;
    /// Runs once, when the process should exit: after a shutdown, or with the fatal error. Destroy
    /// the broker afterwards, not inside the call.
    Callback<Status> on_stopped;
  };

  /// Recovers the logs, listens and starts the store; the rest happens on the loop.
  static Result<std::unique_ptr<Broker>> start(const BrokerConfig& config, const Platform& platform,
                                               Handlers handlers);

  /// Begins a controlled shutdown, which ends within a bound.
  virtual void stop() = 0;
  /// For the simulator's checks; nullptr when the broker has no such replica.
  virtual Log* log_of(const PartitionKey& partition) = 0;
};

}  // namespace regent
