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

/// Tries the addresses in order, without waiting long for one before adding the next, so that dead
/// and frozen brokers cost little. A broker that has a controller wins at once; one that has none,
/// only if no better one answers soon after. If `cluster_id` is set, other clusters do not count.
Result<FoundBroker> find_broker(const std::vector<BrokerAddress>& addresses,
                                const Credentials& credentials, const std::string& cluster_id,
                                Duration timeout);

}  // namespace regent
