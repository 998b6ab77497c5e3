#pragma once

#include <memory>

#include "admin/backend/backend.h"
#include "admin/http/credentials.h"
#include "cluster/base/ids.h"
#include "cluster/base/time.h"

namespace regent {

struct ConnectOptions {
  std::vector<Endpoint> bootstrap_servers;  ///< Kafka ports. Some may be dead or frozen.
  std::vector<std::string> admin_urls;      ///< Used instead of Kafka ports, to skip discovery.
  std::string expected_cluster_id;          ///< If set, any other cluster is wrong_cluster.
  Duration connect_timeout = 10s;           ///< For finding a broker that answers.
  Duration timeout = 30s;                   ///< For the answer to one request.
  bool read_only = false;                   ///< No change is sent to a Kafka port.
  /// Receives printable warnings from calls that still succeed.
  Callback<std::string_view> warn = [](std::string_view) {};
  Credentials credentials;
  /// Receives the cluster's id before each request that may change the cluster is sent.
  Callback<std::string_view> before_change = [](std::string_view) {};
  /// Once it is raised, calls to Kafka ports fail at once. It must outlive the backend.
  const Interrupt* stop = nullptr;
  /// A warning is given each time that it applies, and not only once, as a server's callers need.
  bool repeats_warnings = false;
  /// The file that notes the throttles set on Apache Kafka, if not the one in the user's folder.
  std::optional<std::string> throttle_journal;
};

/// Finds a broker that answers. Regent's is then reached over HTTP, and Apache Kafka's over its own
/// protocol. Fails as `unreachable`, naming what was tried and what happened.
Result<std::unique_ptr<Backend>> connect_to_cluster(const ConnectOptions& options);

}  // namespace regent
