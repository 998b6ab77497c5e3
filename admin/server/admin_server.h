#pragma once

#include <functional>
#include <memory>

#include "admin/snapshot/reports.h"
#include "cluster/broker/admin_port.h"
#include "cluster/config/files/broker_config.h"
#include "cluster/loop/event_loop.h"

namespace regent {

class Accounts;
class TlsContext;

/// The broker's latest log lines, oldest first. Called from any thread.
using RecentLog = std::function<std::vector<LogLine>()>;

/// The HTTP/JSON API of schemas/openapi.json. It serves from threads of its own, which post each
/// request to the broker's loop and wait for the answer with a deadline.
///
/// Create and destroy it on the loop's thread, whether or not the loop is running. Destroying it
/// fails the requests in flight and joins the threads; do so before destroying the broker.
class AdminServer {
 public:
  /// Binds config.admin_listener, so that a clash (`in_use`) stops startup before the broker joins
  /// the cluster. Connections wait until serve(). `accounts` must outlive it, and so must `tls`,
  /// which is null for plain HTTP.
  static Result<std::unique_ptr<AdminServer>> listen(const BrokerConfig& config,
                                                     const Accounts& accounts,
                                                     const TlsContext* tls);

  virtual ~AdminServer() = default;

  /// Starts serving in the background. Call it only once.
  virtual void serve(EventLoop& loop, AdminPort& broker, RecentLog recent_log) = 0;
};

}  // namespace regent
