#pragma once

#include "admin/http/credentials.h"

namespace regent {

struct Discovered {
  std::string admin_url;   ///< Empty for an Apache Kafka broker.
  std::string cluster_id;  ///< Empty while the broker has not joined one.
};

/// Asks a Kafka port for its broker's admin URL.
Result<Discovered> discover_admin_url(const Endpoint& kafka_port, const Credentials& credentials,
                                      const Deadline& deadline);

/// The address in "http://host:port" or "https://host:port". Errors are invalid_usage.
Result<HttpUrl> parse_admin_url(std::string_view url);

}  // namespace regent
