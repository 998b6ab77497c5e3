#pragma once

// The sockets of cluster/sys/tcp.h, waited for on the event loop.

#include <memory>

#include "cluster/loop/network.h"
#include "cluster/net/offload_pool.h"
#include "cluster/net/stream.h"

namespace boost::asio {
class io_context;
}

namespace regent {

/// A stream whose open() resolves the name in `resolver` and tries each of its addresses in turn.
std::unique_ptr<Stream> dial_tcp(boost::asio::io_context& context, OffloadPool& resolver,
                                 const Endpoint& endpoint);

/// It resolves a name before it returns, so call it at startup.
Result<std::unique_ptr<Listener>> listen_tcp(boost::asio::io_context& context,
                                             const Endpoint& endpoint,
                                             Callback<std::unique_ptr<Stream>> on_accept);

}  // namespace regent
