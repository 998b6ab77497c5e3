#pragma once

#include "admin/http/exchange.h"
#include "cluster/config/files/security.h"

namespace regent {

class TlsContext;

/// A tool's --command-config, ready for use on Kafka ports and admin APIs alike. By default there
/// is no TLS and no login. Copies share the keys, and any thread may use one.
class Credentials {
 public:
  /// Loads the key and trust stores that `security` names. Errors are invalid_config.
  static Result<Credentials> load(ClientSecurity security);

  const std::optional<Login>& login() const { return security_.login; }
  bool uses_tls() const { return security_.uses_tls; }

  /// Connects, with TLS if security.protocol asks for it. The caller must do the SASL login.
  Result<Socket> dial_kafka_port(const Endpoint& endpoint, const Deadline& deadline) const;
  /// Refuses, as not_authorized, a URL that is less protected than the Kafka port.
  Result<Socket> dial_admin_api(const HttpUrl& url, const Deadline& deadline) const;
  /// Adds the login to a request. Use it only on a socket from dial_admin_api().
  void sign(HttpRequest& request) const;

 private:
  Result<Socket> dial(const Endpoint& endpoint, bool tls, const Deadline& deadline) const;

  ClientSecurity security_;
  std::shared_ptr<const TlsContext> tls_;
};

}  // namespace regent
