#pragma once

#include "cluster/model/metadata.h"

namespace regent {

class Accounts;

/// One of the broker's Kafka ports.
struct ServedListener {
  std::string name;  ///< In lower case.
  Endpoint port;
  const Accounts& accounts;
  bool needs_login = false;
  bool is_inter_broker = false;

  /// Where this listener's clients reach `broker`. Null if that has no listener of this name.
  const Endpoint* address_of(const BrokerRecord& broker) const {
    const auto found = broker.listeners.find(name);
    if (found != broker.listeners.end()) return &found->second;
    return is_inter_broker ? &broker.endpoint : nullptr;
  }
};

}  // namespace regent
