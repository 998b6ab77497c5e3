#pragma once

#include <memory>

#include "cluster/loop/network.h"
#include "cluster/net/stream.h"

namespace boost::asio {
class io_context;
}

namespace regent {

/// A stream whose open() resolves the name off the loop and tries each of its addresses in turn.
std::unique_ptr<Stream> dial_tcp(boost::asio::io_context& context, const Endpoint& endpoint);

/// Listens on the host's first address, IPv4 before IPv6. An empty host means loopback.
/// It resolves a name before it returns, so call it at startup.
Result<std::unique_ptr<Listener>> listen_tcp(boost::asio::io_context& context,
                                             const Endpoint& endpoint,
                                             Callback<std::unique_ptr<Stream>> on_accept);

}  // namespace regent
