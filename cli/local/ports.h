#pragma once

#include <set>

#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/config/files/broker_config.h"

namespace regent {

inline constexpr const char* local_host = "127.0.0.1";

/// Whether a server could listen on this port of local_host.
bool port_is_free(std::uint16_t port);

/// Picks the ports that a local cluster needs besides its Kafka ports.
class PortPicker {
 public:
  explicit PortPicker(std::uint16_t base_port) : base_port_(base_port) {}

  void avoid(std::uint16_t port) { taken_.insert(port); }
  /// Free, given to no other picker meanwhile, and clear of the Kafka ports that later brokers will
  /// take.
  Result<std::uint16_t> pick();

 private:
  std::uint16_t base_port_;
  std::set<std::uint16_t> taken_;
};

/// Whether the broker at its admin listener is registered and not stopping.
bool broker_is_ready(const BrokerConfig& config);
bool zookeeper_is_ready(std::uint16_t port);

}  // namespace regent
