#include "cli/local/confinement.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <memory>
#include <thread>

#include "cli/local/ports.h"
#include "cluster/sys/tcp.h"

namespace regent {
namespace {

/// A frozen broker's queue of connections fills up, and must not hold up the other ports.
Descriptor connect_outside(std::uint16_t port) {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  timeval limit{.tv_usec = 200'000};
  ::setsockopt(socket.number(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  SocketAddress address = resolve({local_host, port}, Lookup::numeric)->front();
  if (::connect(socket.number(), address.data(), address.length) != 0) return Descriptor();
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
  allow_address_reuse(spare_.back());
  if (!bind_to_loopback(spare_.back(), port)) return;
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
