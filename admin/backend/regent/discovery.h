#pragma once

#include "admin/http/credentials.h"
#include "admin/kafka/bootstrap.h"

namespace regent {

struct Discovered {
  std::string admin_url;  ///< Empty for an Apache Kafka broker.
  GreetedBroker broker;   ///< Its cluster has no id while it has not joined one.
};

/// Asks a Kafka port for its broker's admin URL.
Result<Discovered> discover_admin_url(const Endpoint& kafka_port, const Credentials& credentials,
                                      const Deadline& deadline);

/// The address in "http://host:port" or "https://host:port". Errors are invalid_usage.
Result<HttpUrl> parse_admin_url(std::string_view url);

}  // namespace regent
