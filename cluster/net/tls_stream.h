#pragma once

#include "cluster/loop/event_loop.h"
#include "cluster/net/stream.h"
#include "cluster/security/tls.h"

namespace regent {

/// A stream whose open() also performs the TLS handshake, and logs the reason if that fails.
std::unique_ptr<Stream> over_tls(EventLoop& loop, std::unique_ptr<Stream> inner,
                                 TlsSession session);

}  // namespace regent
