#include "cli/framework/connection.h"

#include <algorithm>
#include <map>

#include "admin/backend/connect.h"
#include "admin/login/client_file.h"
#include "cli/framework/named_clusters.h"
#include "cli/framework/units.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// --timeout bounds a command's waiting. One request still gets the time that a broker may need.
constexpr Duration least_request_timeout = 3s;

/// How long to try the addresses in a client's file, only to learn which cluster they name.
constexpr Duration second_source_wait = 2s;

Result<ClientConfig> read_client_config(const Arguments& arguments) {
  // Kafka's election scripts have their own name for the flag.
  auto path =
      arguments[arguments.has(flags::admin_config) ? flags::admin_config : flags::command_config];
  // The variable may hold another cluster's login, so a context never falls back on it.
  const std::optional<NamedCluster>& named = arguments.named_cluster();
  const bool of_context = !path && named;
  if (!path) path = named ? named->command_config : environment_value("REGENT_COMMAND_CONFIG");
  if (!path) return ClientConfig();
  // A pipe can be read only once, and every check must see what the connection was made with.
  // The map is never freed, as OpenSSL would have shut down before it at exit.
  static auto& already_read = *new std::map<std::string, ClientConfig>();
  if (!already_read.contains(*path)) {
    REGENT_ASSIGN(config, of_context ? read_context_client_file(*path) : read_client_file(*path));
    already_read.emplace(*path, std::move(config));
  }
  return already_read.at(*path);
}

Result<std::vector<Endpoint>> choose_bootstrap_servers(const Arguments& arguments,
                                                       const ClientConfig& client_config) {
  const std::pair<const char*, std::optional<std::string>> sources[] = {
      {"--bootstrap-server", arguments[flags::bootstrap_server]},
      {"--bootstrap-controller", arguments[flags::bootstrap_controller]},
      {"$REGENT_BOOTSTRAP_SERVER", environment_value("REGENT_BOOTSTRAP_SERVER")},
      {"bootstrap.servers", client_config.bootstrap_servers}};
  for (const auto& [source, text] : sources) {
    if (!text) continue;
    Result<std::vector<Endpoint>> servers = parse_bootstrap_servers(*text);
    if (servers) return servers;
    return usage_error("{}: {}", source, servers.error().message);
  }
  return parse_bootstrap_servers("localhost:9092");
}

}  // namespace

std::optional<std::string> expected_cluster_id(const Arguments& arguments) {
  const std::optional<std::string> given = arguments[flags::expect_cluster_id];
  return given ? given : environment_value("REGENT_CLUSTER_ID");
}

Status check_sources_agree(const Arguments& arguments, ConnectOptions options,
                           const std::string& cluster_id) {
  // A context's own file was checked when it was added, and its login goes to no other address.
  if (arguments.named_cluster() && !arguments.has(flags::command_config) &&
      !arguments.has(flags::admin_config)) {
    return {};
  }
  REGENT_ASSIGN(file, read_client_config(arguments));
  if (!file.bootstrap_servers || cluster_id.empty()) return {};
  const Result<std::vector<Endpoint>> named = parse_bootstrap_servers(*file.bootstrap_servers);
  if (named && std::ranges::find_first_of(*named, options.bootstrap_servers) != named->end()) {
    return {};
  }
  std::string other_id;
  if (named) {
    options = {.bootstrap_servers = *named,
               .connect_timeout = second_source_wait,
               .read_only = true,
               .credentials = options.credentials};
    if (const auto other = connect_to_cluster(options)) other_id = (*other)->identity().cluster_id;
  }
  const bool by_flag = arguments.has(flags::bootstrap_server) || arguments.has(flags::admin_url) ||
                       arguments.has(flags::bootstrap_controller);
  // A flag overrides an outdated address on purpose, but a variable may have been forgotten.
  if (other_id == cluster_id || (other_id.empty() && by_flag)) return {};
  return fail(
      ErrorCode::wrong_cluster,
      "{} names cluster {}, but bootstrap.servers in {} names {}. Nothing was done; {}",
      by_flag ? "the command line" : "$REGENT_BOOTSTRAP_SERVER", printable(cluster_id),
      file.file_name,
      other_id.empty() ? "other addresses, which do not answer" : "cluster " + printable(other_id),
      by_flag ? "use that cluster's own file" : "unset the variable, or use another file");
}

Result<ConnectOptions> connect_options(const Arguments& arguments) {
  REGENT_ASSIGN(client_config, read_client_config(arguments));
  ConnectOptions options{.credentials = client_config.credentials};
  if (const auto urls = arguments[flags::admin_url]) {
    for (const std::string_view url : split(*urls, ',')) options.admin_urls.emplace_back(trim(url));
  } else {
    REGENT_ASSIGN(servers, choose_bootstrap_servers(arguments, client_config));
    options.bootstrap_servers = std::move(servers);
  }
  options.expected_cluster_id = expected_cluster_id(arguments).value_or("");
  if (const auto timeout = arguments[flags::timeout]) {
    const Duration bound = std::max(*timeout, least_request_timeout);
    options.connect_timeout = std::min(options.connect_timeout, bound);
    options.timeout = std::min(options.timeout, bound);
  }
  return options;
}

Result<std::shared_ptr<RecordsBackend>> records_of(Context& context) {
  REGENT_ASSIGN(backend, context.backend());
  RecordsOptions options;
  options.retry_time = context.timeout().value_or(options.retry_time);
  return backend->records(options);
}

}  // namespace regent
