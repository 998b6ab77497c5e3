#pragma once

#include <memory>

#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/config/files/security.h"

namespace regent {

class Accounts;
class ServedCluster;
class TlsContext;

struct ApiOptions {
  Endpoint listener;
  std::string listener_setting;  ///< The key or flag that chooses `listener`, for messages.
  /// The names under which browsers may reach it, besides localhost and the listener's own.
  std::vector<std::string> host_names;
  ClientCertificates client_certificates = ClientCertificates::none;
};

/// The HTTP/JSON API of schemas/openapi.json, in a broker or in `regent serve`. It serves from
/// threads of its own. Destroying it closes the cluster, which fails the requests in flight, and
/// joins the threads.
class AdminServer {
 public:
  /// Binds the listener, so that a clash (`in_use`) stops startup before anything else is done.
  /// Connections wait until serve(). `accounts` must outlive it, and so must `tls`, which is null
  /// for plain HTTP.
  static Result<std::unique_ptr<AdminServer>> listen(const ApiOptions& options,
                                                     const Accounts& accounts,
                                                     const TlsContext* tls);

  virtual ~AdminServer() = default;

  /// Starts serving in the background. Call it only once. `cluster` must outlive the server.
  virtual void serve(ServedCluster& cluster) = 0;
};

}  // namespace regent
