#include "cli/local/ports.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <list>
#include <memory>
#include <random>

namespace regent {
namespace {

/// Below the ports that Linux gives outgoing connections, which could take one while its broker is
/// down.
constexpr int first_picked_port = 20'000;
constexpr int last_picked_port = 32'767;
constexpr int room_for_kafka_ports = 1000;
constexpr int pick_attempts = 1000;

class ProbeSocket {
 public:
  explicit ProbeSocket(int family) : descriptor_(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0)) {}
  ProbeSocket(const ProbeSocket&) = delete;
  ProbeSocket& operator=(const ProbeSocket&) = delete;
  ~ProbeSocket() { ::close(descriptor_); }

  int descriptor() const { return descriptor_; }
  void set(int option, const auto& value) const {
    ::setsockopt(descriptor_, SOL_SOCKET, option, &value, sizeof value);
  }

 private:
  int descriptor_;
};

bool binds_to(const ProbeSocket& socket, std::uint16_t port) {
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  return ::bind(socket.descriptor(), generic, sizeof address) == 0;
}

/// Holds a port until this process ends, since its server takes a while to start. Bound without
/// SO_REUSEADDR, it fails if anyone else holds the port; with it set afterwards, a server can
/// listen.
bool reserve_port(std::uint16_t port) {
  static std::list<ProbeSocket> reserved;
  if (binds_to(reserved.emplace_back(AF_INET), port)) {
    reserved.back().set(SO_REUSEADDR, 1);
    return true;
  }
  reserved.pop_back();
  return false;
}

/// The start of what a server answers to `request`; empty if it is absent or silent for a second.
std::string probe(const Endpoint& server, std::string_view request) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(server.host.c_str(), std::to_string(server.port).c_str(), &hints, &found) !=
      0) {
    return {};
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, ::freeaddrinfo);
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    const ProbeSocket socket(address->ai_family);
    socket.set(SO_SNDTIMEO, timeval{.tv_sec = 1});
    socket.set(SO_RCVTIMEO, timeval{.tv_sec = 1});
    if (::connect(socket.descriptor(), address->ai_addr, address->ai_addrlen) != 0) continue;
    ::send(socket.descriptor(), request.data(), request.size(), MSG_NOSIGNAL);
    std::array<char, 1024> answer{};
    const ssize_t size = ::recv(socket.descriptor(), answer.data(), answer.size(), MSG_WAITALL);
    if (size > 0) return {answer.data(), static_cast<std::size_t>(size)};
  }
  return {};
}

}  // namespace

bool port_is_free(std::uint16_t port) {
  const ProbeSocket socket(AF_INET);
  socket.set(SO_REUSEADDR, 1);
  return binds_to(socket, port);
}

Result<std::uint16_t> PortPicker::pick() {
  std::random_device random;
  std::uniform_int_distribution<std::uint16_t> ports(first_picked_port, last_picked_port);
  for (int attempt = 0; attempt < pick_attempts; ++attempt) {
    const std::uint16_t port = ports(random);
    if (port >= base_port_ && port < base_port_ + room_for_kafka_ports) continue;
    if (!taken_.contains(port) && reserve_port(port)) return port;
  }
  return fail(ErrorCode::in_use, "found no free port from {} to {}", first_picked_port,
              last_picked_port);
}

bool broker_is_ready(const Endpoint& admin_listener) {
  const std::string request = fmt::format(
      "GET /readyz HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n\r\n", to_string(admin_listener));
  return probe(admin_listener, request).starts_with("HTTP/1.1 200");
}

bool zookeeper_is_ready(std::uint16_t port) {
  return probe({local_host, port}, "srvr").find("Mode") != std::string::npos;
}

}  // namespace regent
