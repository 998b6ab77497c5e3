#pragma once

#include <variant>

#include "admin/http/api.h"
#include "admin/http/credentials.h"
#include "admin/kafka/bootstrap.h"

namespace regent {

/// Where a broker may be: its admin URL, or its Kafka port.
using BrokerAddress = std::variant<std::string, Endpoint>;

struct FoundBroker {
  std::string admin_url;
  ClusterReply reply;
  std::optional<GreetedBroker> apache_kafka;  ///< If set, there is no admin URL.
};

/// Races the addresses (see race_addresses()), preferring a broker that has a controller. If
/// `cluster_id` is set, brokers of other clusters are rejected.
Result<FoundBroker> find_broker(const std::vector<BrokerAddress>& addresses,
                                const Credentials& credentials, const std::string& cluster_id,
                                Duration timeout, const Interrupt* stop);

}  // namespace regent
