#pragma once

#include "cluster/config/files/file_settings.h"

namespace regent {

/// Reads "host:port" or "[::1]:port". The host may be empty.
std::optional<Endpoint> parse_listen_address(std::string_view text);

struct HttpUrl {
  Endpoint endpoint;
  bool secure = false;
};

/// Reads "https://host:port/", "http://host:port" or "host:port". The host may be empty.
std::optional<HttpUrl> parse_http_url(std::string_view text);

/// Fills in the Kafka and admin addresses, and their security, of `loaded.config`.
Status load_listeners(FileSettings& settings, LoadedConfig& loaded);

}  // namespace regent
