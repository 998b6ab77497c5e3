#pragma once

#include <variant>

#include "admin/http/api.h"
#include "admin/http/credentials.h"

namespace regent {

/// Where a broker may be: its admin URL, or its Kafka port.
using BrokerAddress = std::variant<std::string, Endpoint>;

struct FoundBroker {
  std::string admin_url;
  ClusterReply reply;
  std::optional<Endpoint> apache_kafka;  ///< Then there is no admin URL.
};

/// A race_addresses() in which a broker that has a controller beats one that has none. If
/// `cluster_id` is set, other clusters do not count.
Result<FoundBroker> find_broker(const std::vector<BrokerAddress>& addresses,
                                const Credentials& credentials, const std::string& cluster_id,
                                Duration timeout);

}  // namespace regent
