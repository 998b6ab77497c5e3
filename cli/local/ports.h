#pragma once

#include <set>

#include "cluster/base/result.h"
#include "cluster/config/files/broker_config.h"
#include "cluster/sys/descriptor.h"

namespace regent {

inline constexpr const char* local_host = "127.0.0.1";

void allow_address_reuse(const Descriptor& socket);
bool bind_to_loopback(const Descriptor& socket, std::uint16_t port);
/// Whether a server could listen on this port of local_host.
bool port_is_free(std::uint16_t port);

/// Picks the ports that a local cluster needs besides its Kafka ports.
class PortPicker {
 public:
  explicit PortPicker(std::uint16_t base_port) : base_port_(base_port) {}

  void avoid(std::uint16_t port) { taken_.insert(port); }
  /// A free port that no other picker has, away from the Kafka ports of brokers added later.
  Result<std::uint16_t> pick();

 private:
  std::uint16_t base_port_;
  std::set<std::uint16_t> taken_;
};

/// Whether the broker at its admin listener is registered and not stopping.
bool broker_is_ready(const BrokerConfig& config);
bool zookeeper_is_ready(std::uint16_t port);

}  // namespace regent
