#pragma once

#include <poll.h>

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "cluster/sys/descriptor.h"

namespace regent {

/// Makes ports of this machine's loopback appear on that of another network namespace.
class PortRelay {
 public:
  /// `sockets` are unbound, and belong to that namespace. Each can relay one port.
  explicit PortRelay(std::vector<Descriptor> sockets) : spare_(std::move(sockets)) {}

  /// Relays these, and for now no others.
  void serve_only(const std::set<std::uint16_t>& ports);
  /// A port listens inside only while it does outside, so that a stopped broker refuses as usual.
  /// With `open_ones_too` it also tries those that seem to be there.
  void probe(bool open_ones_too);
  /// Appends what to wait for before calling accept_waiting().
  void watch(std::vector<pollfd>& watched) const;
  /// Each connection is then carried by two threads of its own.
  void accept_waiting();

 private:
  struct Port {
    Descriptor socket;
    bool is_served = false;
    bool is_open = false;
  };
  void add(std::uint16_t port);
  static void set_open(Port& port, bool open);

  std::vector<Descriptor> spare_;
  std::map<std::uint16_t, Port> ports_;
};

}  // namespace regent
