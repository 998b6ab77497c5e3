#include "cluster/sys/tcp.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <algorithm>
#include <cstring>
#include <system_error>

#include "cluster/base/text.h"

namespace regent {
namespace {

void switch_on(int socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket, level, option, &on, sizeof on);
}

/// Dialling sockets reuse addresses too, or one of them could keep a restarting broker from its
/// port. Accepted sockets inherit these options.
Descriptor open_socket(int family) {
  Descriptor socket(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) return socket;
  switch_on(socket.number(), SOL_SOCKET, SO_REUSEADDR);
  switch_on(socket.number(), SOL_SOCKET, SO_KEEPALIVE);
  switch_on(socket.number(), IPPROTO_TCP, TCP_NODELAY);
  return socket;
}

Endpoint endpoint_of(SocketAddress address) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getnameinfo(address.data(), address.length, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), static_cast<std::uint16_t>(parse_integer(port.data()).value_or(0))};
}

}  // namespace

Result<std::vector<SocketAddress>> resolve(const Endpoint& endpoint, Lookup lookup) {
  const addrinfo hints{.ai_flags = lookup == Lookup::numeric ? AI_NUMERICHOST : 0,
                       .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const char* host = endpoint.host.empty() ? "127.0.0.1" : endpoint.host.c_str();
  const int failure = ::getaddrinfo(host, std::to_string(endpoint.port).c_str(), &hints, &found);
  if (failure != 0) return Error{ErrorCode::unreachable, lower_case(::gai_strerror(failure))};
  std::vector<SocketAddress> addresses;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    SocketAddress& address = addresses.emplace_back(SocketAddress{.length = each->ai_addrlen});
    std::memcpy(&address.storage, each->ai_addr, each->ai_addrlen);
  }
  ::freeaddrinfo(found);
  std::ranges::stable_partition(addresses, [](const auto& it) { return it.family() == AF_INET; });
  return addresses;
}

Descriptor begin_connecting(SocketAddress address) {
  Descriptor socket = open_socket(address.family());
  if (!socket) return socket;
  const bool begun =
      ::connect(socket.number(), address.data(), address.length) == 0 || errno == EINPROGRESS;
  return begun ? std::move(socket) : Descriptor();
}

int finish_connecting(int socket) {
  pollfd writable{socket, POLLOUT};
  if (::poll(&writable, 1, 0) != 1) return EINPROGRESS;
  int problem = 0;
  socklen_t length = sizeof problem;
  if (::getsockopt(socket, SOL_SOCKET, SO_ERROR, &problem, &length) != 0) return errno;
  if (problem != 0) return problem;
  SocketAddress own;
  SocketAddress peer;
  if (::getsockname(socket, own.data(), &own.length) != 0 ||
      ::getpeername(socket, peer.data(), &peer.length) != 0) {
    return errno;
  }
  // Dialling a free local port can pick that very port as the source, and succeed.
  return endpoint_of(own) == endpoint_of(peer) ? ECONNREFUSED : 0;
}

Result<Descriptor> listen_on(const Endpoint& endpoint) {
  auto addresses = resolve(endpoint, Lookup::name_server);
  if (!addresses) return Error{ErrorCode::io_error, addresses.error().message};
  SocketAddress& address = addresses->front();
  Descriptor socket = open_socket(address.family());
  if (socket && ::bind(socket.number(), address.data(), address.length) == 0 &&
      ::listen(socket.number(), SOMAXCONN) == 0) {
    return socket;
  }
  if (errno == EADDRINUSE) return Error{ErrorCode::in_use, socket_error().message};
  if (errno == EADDRNOTAVAIL) {
    return Error{ErrorCode::invalid_config, "that is not an address of this machine"};
  }
  return Error{ErrorCode::io_error, socket_error().message};
}

Descriptor accept_from(int listener, Endpoint& peer) {
  SocketAddress address;
  Descriptor socket(
      ::accept4(listener, address.data(), &address.length, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (socket) peer = endpoint_of(address);
  return socket;
}

Error socket_error(int number) {
  return {ErrorCode::unreachable, lower_case(std::generic_category().message(number))};
}

}  // namespace regent
