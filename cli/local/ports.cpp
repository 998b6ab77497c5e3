#include "cli/local/ports.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <list>
#include <memory>
#include <random>

#include "admin/http/credentials.h"

namespace regent {
namespace {

constexpr Duration probe_wait = 1s;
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

bool broker_is_ready(const BrokerConfig& config) {
  const Deadline deadline = Deadline::of(probe_wait);
  const HttpUrl url{config.admin_listener, config.security.admin_uses_tls()};
  ClientSecurity security{.tls = config.security.own.tls};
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
