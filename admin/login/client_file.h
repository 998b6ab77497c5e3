#pragma once

// The .properties file that Kafka's tools take as --command-config.

#include <optional>
#include <string>

#include "admin/http/credentials.h"
#include "cluster/config/files/config_environment.h"

namespace regent {

struct ClientConfig {
  std::string file_name;  ///< Printable.
  std::optional<std::string> bootstrap_servers;
  Credentials credentials;
};

/// Reads the file, and what it and $KAFKA_OPTS refer to. No token is fetched and no command is run
/// until a login needs it. Errors name the file, line and key, and quote no secret.
Result<ClientConfig> read_client_file(const std::string& path);
Result<ClientConfig> parse_client_file(std::string_view text, const std::string& file_name,
                                       const ConfigEnvironment& environment);

}  // namespace regent
