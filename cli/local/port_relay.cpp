#include "cli/local/port_relay.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <memory>
#include <thread>

namespace regent {
namespace {

sockaddr_in loopback_address(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

/// A frozen broker's queue of connections fills up, and must not hold up the other ports.
Descriptor connect_outside(std::uint16_t port) {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  timeval limit{.tv_usec = 200'000};
  ::setsockopt(socket.number(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  const sockaddr_in address = loopback_address(port);
  if (::connect(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) !=
      0) {
    return Descriptor();
  }
  limit = {};
  ::setsockopt(socket.number(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  return socket;
}

void copy_stream(const std::shared_ptr<Descriptor>& from, const std::shared_ptr<Descriptor>& to) {
  const int on = 1;
  ::setsockopt(to->number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  std::vector<char> buffer(std::size_t{64} * 1024);
  ssize_t size = 0;
  while ((size = ::read(from->number(), buffer.data(), buffer.size())) > 0) {
    if (::send(to->number(), buffer.data(), size, MSG_NOSIGNAL) != size) break;
  }
  ::shutdown(to->number(), size == 0 ? SHUT_WR : SHUT_RDWR);
}

}  // namespace

void PortRelay::add(std::uint16_t port) {
  if (ports_.contains(port) || spare_.empty()) return;
  const int on = 1;
  const int socket = spare_.back().number();
  ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const sockaddr_in address = loopback_address(port);
  if (::bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return;
  ports_[port].socket = std::move(spare_.back());
  spare_.pop_back();
}

void PortRelay::serve_only(const std::set<std::uint16_t>& ports) {
  for (const std::uint16_t port : ports) add(port);
  for (auto& [number, port] : ports_) {
    port.is_served = ports.contains(number);
    if (!port.is_served) set_open(port, false);
  }
}

void PortRelay::set_open(Port& port, bool open) {
  if (std::exchange(port.is_open, open) == open) return;
  // On Linux a listener that is shut down keeps its port, and can listen again.
  open ? ::listen(port.socket.number(), SOMAXCONN) : ::shutdown(port.socket.number(), SHUT_RD);
}

void PortRelay::probe(bool open_ones_too) {
  for (auto& [number, port] : ports_) {
    if (!port.is_served || (port.is_open && !open_ones_too)) continue;
    set_open(port, static_cast<bool>(connect_outside(number)));
  }
}

void PortRelay::watch(std::vector<pollfd>& watched) const {
  for (const auto& [number, port] : ports_) {
    if (port.is_open) watched.push_back({port.socket.number(), POLLIN, 0});
  }
}

void PortRelay::accept_waiting() {
  for (auto& [number, port] : ports_) {
    while (port.is_open) {
      const auto inside = std::make_shared<Descriptor>(
          ::accept4(port.socket.number(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!*inside) break;
      const auto outside = std::make_shared<Descriptor>(connect_outside(number));
      set_open(port, static_cast<bool>(*outside));
      if (!*outside) break;
      std::thread(copy_stream, inside, outside).detach();
      std::thread(copy_stream, outside, inside).detach();
    }
  }
}

}  // namespace regent
