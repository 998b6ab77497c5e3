#include "cli/local/ports.h"

#include <array>
#include <random>

#include "admin/http/credentials.h"
#include "cluster/sys/tcp.h"

namespace regent {
namespace {

constexpr Duration probe_wait = 1s;
/// Below the ports that Linux gives outgoing connections, which could take one while its broker is
/// down.
constexpr int first_picked_port = 20'000;
constexpr int last_picked_port = 32'767;
constexpr int room_for_kafka_ports = 1000;
constexpr int pick_attempts = 1000;

/// Holds a port until this process ends, since its server takes a while to start. Bound without
/// SO_REUSEADDR, it fails if anyone else holds the port; with it set afterwards, a server can
/// listen.
bool reserve_port(std::uint16_t port) {
  static std::vector<Descriptor> reserved;
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!bind_to_loopback(socket, port)) return false;
  allow_address_reuse(socket);
  reserved.push_back(std::move(socket));
  return true;
}

}  // namespace

void allow_address_reuse(const Descriptor& socket) {
  const int on = 1;
  ::setsockopt(socket.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

bool bind_to_loopback(const Descriptor& socket, std::uint16_t port) {
  SocketAddress address = resolve({local_host, port}, Lookup::numeric)->front();
  return ::bind(socket.number(), address.data(), address.length) == 0;
}

// It does not listen, as that could fail a server that is starting on the port.
bool port_is_free(std::uint16_t port) {
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  allow_address_reuse(socket);
  return bind_to_loopback(socket, port);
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

bool broker_is_ready(const BrokerConfig& config) {
  const Deadline deadline = Deadline::of(probe_wait);
  const HttpUrl url{config.admin_listener, config.api_security().admin_uses_tls()};
  ClientSecurity security{.tls = config.api_security().own.tls};
  // The listener may be 0.0.0.0, and nothing secret is sent.
  security.tls.checks_host_name = false;
  const Result<Socket> socket = Credentials::load(security)->dial_admin_api(url, deadline);
  if (!socket) return false;
  const HttpRequest probe{.path = "/readyz", .query = {{"caught_up", "false"}}};
  const auto response = send_http(*socket, url.endpoint, probe, deadline);
  return response && response->status == 200;
}

bool zookeeper_is_ready(std::uint16_t port) {
  const Deadline deadline = Deadline::of(probe_wait);
  const Result<Socket> socket = Socket::connect({local_host, port}, deadline);
  if (!socket || !socket->write_all("srvr", deadline)) return false;
  std::string answer;
  for (std::array<char, 1024> piece{}; answer.find("Mode") == std::string::npos;) {
    const Result<std::size_t> count = socket->read_some(piece.data(), piece.size(), deadline);
    if (!count || *count == 0) return false;
    answer.append(piece.data(), *count);
  }
  return true;
}

}  // namespace regent
