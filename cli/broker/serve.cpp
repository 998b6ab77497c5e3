#include "cli/broker/serve.h"

#include <csignal>
#include <cstring>

#include "cluster/broker/broker.h"
#include "cluster/broker/peer_messages.h"
#include "cluster/log/log_directory.h"
#include "cluster/log/posix_disk.h"
#include "cluster/net/asio_runtime.h"
#include "cluster/quorum/quorum_store.h"
#include "cluster/store/open_store.h"

namespace regent {
namespace {

std::vector<int> stop_signals() {
  std::vector<int> signals{SIGTERM, SIGINT};
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) signals.push_back(SIGHUP);  // Ignored under nohup.
  return signals;
}

}  // namespace

Status serve_broker(const BrokerConfig& config, const RecentLog& recent_log) {
  // Declared in this order so that each outlives what uses it, offloaded disk work included.
  const std::unique_ptr<Disk> disk = make_posix_disk();
  AsioRuntime runtime;
  std::unique_ptr<MetadataStore> store;
  std::unique_ptr<Broker> broker;

  // Caught from here on, so that a signal during a long recovery still ends in a clean stop.
  runtime.on_signals(stop_signals(), [&](int signal) {
    log_info("Received SIG{}; shutting down", ::sigabbrev_np(signal));
    broker->stop();
  });
  REGENT_ASSIGN(admin, AdminServer::listen(config));
  // The store's default folder is inside a log directory, and Kafka will not start with it in one
  // of its own. So nothing is created until the directories are known to be ours.
  std::string cluster_id;
  for (const std::string& path : config.log_dirs) {
    REGENT_ASSIGN(directory, LogDirectory::open(runtime.loop(), *disk, config.id, path));
    if (cluster_id.empty() && directory->previous()) cluster_id = directory->previous()->cluster_id;
  }
  const QuorumPlatform platform{runtime.loop(), runtime.network(), *disk,
                                peer::encode_hello(peer::QuorumHello{config.id}), cluster_id};
  REGENT_ASSIGN(opened, config.quorum_voters.empty() ? open_store(config, runtime.loop())
                                                     : open_quorum_store(config, platform));
  store = std::move(opened);

  Status outcome;
  const auto on_ready = [&] {
    log_info("Kafka Server started: broker {} of cluster {} on {}, admin API on {}", config.id,
             broker->metadata().cluster.id, to_string(config.advertised), config.admin_url);
  };
  const auto on_stopped = [&](Status status) {
    outcome = std::move(status);
    runtime.stop();
  };
  REGENT_ASSIGN(started, Broker::start(config, {runtime.loop(), runtime.network(), *disk, *store},
                                       {on_ready, on_stopped}));
  broker = std::move(started);
  admin->serve(runtime.loop(), *broker, recent_log);
  runtime.run();
  return outcome;
}

}  // namespace regent
