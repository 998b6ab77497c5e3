#pragma once

// Making TCP sockets. None of them blocks: socket.h waits for them with a deadline, and
// cluster/net on the broker's event loop.

#include <sys/socket.h>

#include <vector>

#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/sys/descriptor.h"

namespace regent {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t length = sizeof storage;

  sockaddr* data() { return reinterpret_cast<sockaddr*>(&storage); }
  int family() const { return storage.ss_family; }
};

enum class Lookup {
  numeric,     ///< Fails unless the host is an IP address.
  name_server  ///< May block for long.
};

/// The host's addresses, IPv4 before IPv6. An empty host means loopback. Errors are `unreachable`.
Result<std::vector<SocketAddress>> resolve(const Endpoint& endpoint, Lookup lookup);

/// The socket becomes writable when the attempt ends. If the descriptor is invalid, see errno.
Descriptor begin_connecting(SocketAddress address);
/// How the attempt ended: 0, or an errno, which is EINPROGRESS if it has not ended yet.
int finish_connecting(int socket);

/// Listens on the host's first address. The error is in_use for a port that is taken, and
/// invalid_config for an address of another machine.
Result<Descriptor> listen_on(const Endpoint& endpoint);
/// If there is no connection, errno says why.
Descriptor accept_from(int listener, Endpoint& peer);

/// An errno in a few lower-case words, as `unreachable`.
Error socket_error(int number = errno);

}  // namespace regent
