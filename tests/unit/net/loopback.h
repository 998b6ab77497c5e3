#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cluster/base/check.h"
#include "cluster/base/ids.h"
#include "cluster/base/time.h"

namespace regent::test {

/// Long enough for a loaded machine. A test that passes never waits this long.
inline constexpr Duration patience = 60s;

/// A loopback port that is kept from other programs, but that a server which reuses addresses may
/// listen on. Until one does, connections to it are refused.
class ReservedPort {
 public:
  ReservedPort() {
    const int on = 1;
    ::setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    socklen_t size = sizeof address_;
    REGENT_CHECK(::bind(socket_, address(), size) == 0);
    REGENT_CHECK(::getsockname(socket_, address(), &size) == 0);
  }
  ~ReservedPort() { ::close(socket_); }
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;

  Endpoint endpoint() const { return {"127.0.0.1", ntohs(address_.sin_port)}; }

  /// A blocking socket connected to the port, for the caller to close.
  int dial() {
    const int dialled = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    REGENT_CHECK(::connect(dialled, address(), sizeof address_) == 0);
    return dialled;
  }

 private:
  sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }

  int socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

}  // namespace regent::test
