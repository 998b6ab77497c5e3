#include "cli/framework/connection.h"

#include <cstdlib>

#include "cli/framework/units.h"
#include "cluster/base/saved_text.h"
#include "cluster/base/text.h"
#include "cluster/model/properties.h"

namespace regent {
namespace {

/// --timeout bounds a command's waiting. One request still gets the time that a broker may need.
constexpr Duration least_request_timeout = 3s;

std::optional<std::string> environment_value(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || trim(value).empty()) return std::nullopt;
  return std::string(trim(value));
}

Result<ConfigMap> read_client_config(const Arguments& arguments) {
  // Kafka's election scripts have their own name for the flag.
  const auto path =
      arguments.text(arguments.has("--admin.config") ? "--admin.config" : "--command-config");
  ConfigMap config;
  if (!path) return config;
  REGENT_ASSIGN(text, read_saved_text(*path));
  REGENT_ASSIGN(properties, parse_properties(text, saved_file_name(*path)));
  for (const Property& property : properties) config[property.key] = property.value;
  // Going on in plain text would ignore what the file demands.
  if (const auto protocol = config.find("security.protocol");
      protocol != config.end() && lower_case(protocol->second) != "plaintext") {
    return fail(ErrorCode::unsupported,
                "{} sets security.protocol={}, and Regent has only PLAINTEXT",
                saved_file_name(*path), printable(protocol->second));
  }
  return config;
}

Result<std::vector<Endpoint>> choose_bootstrap_servers(const Arguments& arguments,
                                                       const ConfigMap& client_config) {
  const auto in_file = client_config.find("bootstrap.servers");
  const std::pair<const char*, std::optional<std::string>> sources[] = {
      {"--bootstrap-server", arguments.text("--bootstrap-server")},
      {"--bootstrap-controller", arguments.text("--bootstrap-controller")},
      {"$REGENT_BOOTSTRAP_SERVER", environment_value("REGENT_BOOTSTRAP_SERVER")},
      {"bootstrap.servers",
       in_file == client_config.end() ? std::nullopt : std::optional(in_file->second)}};
  for (const auto& [source, text] : sources) {
    if (!text) continue;
    Result<std::vector<Endpoint>> servers = parse_bootstrap_servers(*text);
    if (servers) return servers;
    return fail(ErrorCode::invalid_usage, "{}: {}", source, servers.error().message);
  }
  return parse_bootstrap_servers("localhost:9092");
}

}  // namespace

Result<ConnectOptions> connect_options(const Arguments& arguments) {
  REGENT_ASSIGN(client_config, read_client_config(arguments));
  ConnectOptions options;
  if (const auto urls = arguments.text("--admin-url")) {
    for (const std::string_view url : split(*urls, ',')) options.admin_urls.emplace_back(trim(url));
  } else {
    REGENT_ASSIGN(servers, choose_bootstrap_servers(arguments, client_config));
    options.bootstrap_servers = std::move(servers);
  }
  options.expected_cluster_id = arguments.text("--expect-cluster-id")
                                    .value_or(environment_value("REGENT_CLUSTER_ID").value_or(""));
  if (const auto timeout = arguments.duration("--timeout")) {
    const Duration bound = std::max(*timeout, least_request_timeout);
    options.connect_timeout = std::min(options.connect_timeout, bound);
    options.timeout = std::min(options.timeout, bound);
  }
  return options;
}

}  // namespace regent
