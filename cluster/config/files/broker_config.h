#pragma once

#include <string>
#include <vector>

#include "cluster/base/bytes.h"
#include "cluster/base/ids.h"
#include "cluster/config/files/security.h"
#include "cluster/model/metadata.h"

namespace regent {

/// Limits on clients of the Kafka port. Other brokers are exempt.
struct ConnectionLimits {
  /// Allowed on top of `clients`, for connections not yet identified as a client or a broker.
  static constexpr std::size_t spare_connections = 128;

  std::size_t request_bytes = 100 * mebibyte;  ///< socket.request.max.bytes
  std::size_t memory_bytes = 512 * mebibyte;   ///< queued.max.request.bytes
  std::size_t clients = 10'000;                ///< max.connections
  std::size_t clients_per_host = 10'000;       ///< max.connections.per.ip
  Duration idle_time = 10min;                  ///< connections.max.idle.ms
  Duration receive_time = 30s;                 ///< regent.request.receive.timeout.ms
};

/// A log directory that had failed on the Kafka broker that a rehearsal copies. As there, the
/// broker runs on without those replicas until it is restarted.
struct FailedDisk {
  static constexpr std::string_view file_name = "failed-disk.json";

  std::vector<std::string> log_dirs;
  std::vector<TopicPartition> partitions;
  REGENT_FIELDS(log_dirs, partitions)
};

/// A listener beside the one that brokers use among themselves.
struct ClientListener {
  std::string name;  ///< In lower case.
  Endpoint listener;
  Endpoint advertised;
  BrokerSecurity security;
};

/// What a broker is started with and keeps until it stops. The rest is in settings.h.
struct BrokerConfig {
  BrokerId id{1};
  std::optional<std::string> rack;
  Endpoint listener;  ///< The inter-broker listener, which serves clients too.
  Endpoint advertised;
  Endpoint admin_listener;
  std::string admin_url;  ///< As advertised.
  std::vector<std::string> log_dirs;

  std::string zookeeper_connect;  ///< Empty for the other stores.
  Duration zookeeper_session_timeout = 18s;
  std::string metadata_dir;  ///< Of the embedded store, or of this broker's part of the quorum.
  std::vector<VoterAddress> quorum_voters;  ///< By broker id; empty for the other stores.
  /// Metadata commits are cut at about this size. The simulator lowers it to stop decisions midway.
  std::size_t commit_bytes = 512 * 1024;

  /// Every key that has an effect, with its canonical value, but for the security keys.
  ConfigMap file;
  BrokerSecurity security;
  ConnectionLimits limits;
  FailedDisk failed_disk;

  std::string listener_name;  ///< Of `listener`, in lower case.
  std::vector<ClientListener> client_listeners;
  /// The client listener whose users and keys the admin API takes, if it is one of those.
  std::optional<std::size_t> api_listener;

  const BrokerSecurity& api_security() const {
    return api_listener ? client_listeners[*api_listener].security : security;
  }
};

}  // namespace regent
