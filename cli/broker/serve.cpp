#include "cli/broker/serve.h"

#include <csignal>
#include <cstring>
#include <deque>
#include <filesystem>
#include <thread>

#include "cluster/base/text.h"
#include "cluster/broker/broker.h"
#include "cluster/broker/control/process_heartbeats.h"
#include "cluster/broker/peer_messages.h"
#include "cluster/log/directory/log_directory.h"
#include "cluster/log/directory/log_folder.h"
#include "cluster/log/disk/files.h"
#include "cluster/log/disk/posix_disk.h"
#include "cluster/net/asio_runtime.h"
#include "cluster/net/sasl_network.h"
#include "cluster/quorum/quorum_store.h"
#include "cluster/security/accounts.h"
#include "cluster/security/server_tls.h"
#include "cluster/security/tls.h"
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

Result<std::optional<TlsContext>> load_tls(const BrokerSecurity& security,
                                           const Endpoint& advertised) {
  if (!security.admin_uses_tls()) return {std::nullopt};
  REGENT_ASSIGN(tls, load_server_tls(security.own.tls));
  if (const std::optional<std::string> defect = tls.own_defect(advertised.host)) {
    log_warning("This broker's certificate {}, so clients and other brokers will refuse it",
                *defect);
  }
  return {std::move(tls)};
}

struct ListenerKeys {
  std::optional<TlsContext> tls;
  Accounts accounts;
};

/// The inter-broker listener's keys and users, then each client listener's.
Result<std::deque<ListenerKeys>> load_listener_keys(const BrokerConfig& config,
                                                    AsioRuntime& runtime) {
  std::vector<ClientListener> all{
      {config.listener_name, config.listener, config.advertised, config.security}};
  all.insert(all.end(), config.client_listeners.begin(), config.client_listeners.end());
  std::deque<ListenerKeys> keys;
  for (const ClientListener& each : all) {
    const BrokerSecurity& security = each.security;
    REGENT_ASSIGN(tls, load_tls(security, each.advertised));
    if (security.own.uses_tls) {
      runtime.accept_with_tls(each.listener, *tls, security.client_certificates);
    }
    const bool goes_by_subject = tls && security.mechanisms.empty();
    keys.push_back({tls, Accounts(security, goes_by_subject ? tls->own_subject() : "")});
  }
  return keys;
}

/// The runtime's network, as this broker uses it to reach others.
class PeerNetwork {
 public:
  PeerNetwork(AsioRuntime& runtime, const BrokerSecurity& security, const ListenerKeys& keys)
      : plain_(runtime.network()) {
    if (security.own.uses_tls) runtime.dial_with_tls(*keys.tls);
    if (security.own.login) with_login_.emplace(plain_, *security.own.login);
  }
  Network& get() { return with_login_ ? *with_login_ : plain_; }

 private:
  Network& plain_;
  std::optional<SaslNetwork> with_login_;
};

/// Runs the process heartbeats on a loop and thread of their own.
class HeartbeatThread {
 public:
  HeartbeatThread(const BrokerSecurity& security, const ListenerKeys& keys)
      : network_(runtime_, security, keys) {}
  ~HeartbeatThread() { runtime_.stop(); }
  ProcessHeartbeats& heartbeats() { return heartbeats_; }

 private:
  AsioRuntime runtime_;
  PeerNetwork network_;
  ProcessHeartbeats heartbeats_{runtime_.loop(), network_.get()};
  std::jthread thread_{[this] { runtime_.run(); }};
};

/// For a directory that was written under a wider umask, or copied. It may be shared with others,
/// so only Regent's own entries change. The identity goes last, as the sign that all is done.
void make_private(const std::filesystem::path& directory, Disk& disk) {
  namespace fs = std::filesystem;
  constexpr fs::perms others = fs::perms::group_all | fs::perms::others_all;
  std::error_code ignored;
  const fs::path identity = directory / log_names::identity;
  if ((fs::status(identity, ignored).permissions() & others) == fs::perms::none) return;
  const auto entries = disk.list(directory);
  for (const DirectoryEntry& entry : entries ? *entries : std::vector<DirectoryEntry>()) {
    const bool is_ours = partition_of_folder(entry) || entry.name.starts_with("regent");
    if (is_ours && entry.name != log_names::identity) {
      fs::permissions(directory / entry.name, others, fs::perm_options::remove, ignored);
    }
  }
  fs::permissions(identity, others, fs::perm_options::remove, ignored);
}

}  // namespace

Status serve_broker(const BrokerConfig& config, const RecentLog& recent_log) {
  const BrokerSecurity& security = config.security;

  // Declared in this order so that each outlives what uses it, offloaded disk work included.
  const std::unique_ptr<Disk> disk = make_posix_disk();
  AsioRuntime runtime;
  REGENT_ASSIGN(keys, load_listener_keys(config, runtime));
  PeerNetwork peers(runtime, security, keys.front());
  Network& network = peers.get();
  HeartbeatThread beside(security, keys.front());
  std::unique_ptr<MetadataStore> store;
  std::unique_ptr<Broker> broker;
  std::unique_ptr<ServedCluster> served;

  // Caught from here on, so that a signal during a long recovery still ends in a clean stop.
  runtime.on_signals(stop_signals(), [&](int signal) {
    log_info("Received SIG{}; shutting down", ::sigabbrev_np(signal));
    broker->stop();
  });
  const ListenerKeys& api = keys[config.api_listener ? *config.api_listener + 1 : 0];
  REGENT_ASSIGN(admin, AdminServer::listen(api_options_of(config), api.accounts,
                                           api.tls ? &*api.tls : nullptr));
  // The store's default folder is inside a log directory, and Kafka will not start with it in one
  // of its own. So nothing is created until the directories are known to be ours.
  std::string cluster_id;
  for (const std::string& path : config.log_dirs) {
    REGENT_ASSIGN(directory, LogDirectory::open(runtime.loop(), *disk, config.id, path));
    if (cluster_id.empty() && directory->previous()) cluster_id = directory->previous()->cluster_id;
    if (directory->previous()) make_private(path, *disk);
  }
  const QuorumPlatform platform{runtime.loop(), network, *disk,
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
  Platform outside{runtime.loop(), network, *disk, *store, beside.heartbeats()};
  for (const ListenerKeys& each : keys) outside.accounts.push_back(&each.accounts);
  REGENT_ASSIGN(started, Broker::start(config, outside, {on_ready, on_stopped}));
  broker = std::move(started);
  const bool goes_by_subject = security.has_users() && !security.own.login;
  served = served_broker(config, goes_by_subject ? keys.front().tls->own_subject() : "",
                         runtime.loop(), *broker, recent_log);
  admin->serve(*served);
  runtime.run();
  return outcome;
}

}  // namespace regent
