#pragma once

#include "cluster/security/tls.h"

namespace regent {

/// TlsContext::load() for a port that accepts connections, which needs a private key.
Result<TlsContext> load_server_tls(const TlsConfig& stores);

}  // namespace regent
