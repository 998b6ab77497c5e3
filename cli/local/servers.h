#pragma once

// Starting and stopping the processes of a local cluster.

#include "cli/local/local_cluster.h"
#include "cli/local/ports.h"

namespace regent {

/// A server that is starting, or was running already.
struct StartingServer {
  std::string name;  ///< As in "broker 2".
  LocalProcess process;
  std::function<bool()> is_ready;
  std::filesystem::path log;
  std::uintmax_t log_start = 0;  ///< Where this run's lines begin.
};

/// Starts a program as LocalProcess::spawn does.
Result<StartingServer> launch_server(std::string name, const std::vector<std::string>& words,
                                     const std::filesystem::path& working_directory,
                                     const std::filesystem::path& log,
                                     std::function<bool()> is_ready);
/// Fails, quoting the end of its log, when one exits or (as timed_out) is not ready in time.
Status wait_until_ready(std::vector<StartingServer> servers, Duration timeout);

/// Servers that start together. Unless keep() is called, it stops those that it launched.
class Launch {
 public:
  /// The caller holds the cluster's lock for every call but wait().
  Launch(LocalCluster& cluster, Duration timeout) : cluster_(cluster), timeout_(timeout) {}
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  /// Starts the private ZooKeeper if there is one and it is down, then those of `brokers` that are
  /// down. A port that was picked, and has been taken since, is picked again.
  Status start(const BrokerList& brokers);
  /// Waits until every broker given to start() is registered.
  Status wait() const { return wait_until_ready(brokers_, timeout_); }
  void keep() { launched_.clear(); }
  bool launched_any() const { return !launched_.empty(); }

 private:
  Status start_zookeeper(PortPicker& ports);
  Status start_broker(BrokerId id, PortPicker& ports);

  LocalCluster& cluster_;
  Duration timeout_;
  std::vector<StartingServer> brokers_;
  std::vector<LocalProcess> launched_;
};

/// Waits for brokers that are running already.
Status wait_until_registered(const LocalCluster& cluster, const BrokerList& brokers,
                             Duration timeout);

/// A picker that avoids the ports that the cluster's files name.
PortPicker port_picker_for(const LocalCluster& cluster);

std::optional<LocalProcess> zookeeper_process(const LocalCluster& cluster);
/// Starts the private ZooKeeper on record.zookeeper_port.
Result<StartingServer> launch_zookeeper(const LocalCluster& cluster);

/// Stops the brokers and then ZooKeeper with `signal`, killing what has not ended within `timeout`.
/// Says whether everything ended without that.
bool stop_local_cluster(const LocalCluster& cluster, int signal, Duration timeout);

}  // namespace regent
