#pragma once

#include "admin/server/admin_server.h"
#include "cluster/security/accounts.h"
#include "cluster/security/tls.h"

namespace regent {

/// How `regent serve` protects its own port. It has no bearing on how the server reaches Kafka.
struct ServeSecurity {
  ApiOptions api;
  std::optional<TlsContext> tls;
  Accounts accounts;
  std::vector<std::string> warnings;
};

/// Reads the file of --config, if there is one. It refuses a key that would have no effect, and a
/// listener beyond loopback without both TLS and users.
Result<ServeSecurity> load_serve_security(const Endpoint& listener,
                                          const std::optional<std::string>& file);

}  // namespace regent
