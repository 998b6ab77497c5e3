#include "admin/backend/regent/discovery.h"

#include "cluster/base/text.h"
#include "cluster/config/files/listeners.h"
#include "cluster/config/settings.h"
#include "cluster/wire/describe_configs.h"

namespace regent {

Result<Discovered> discover_admin_url(const Endpoint& kafka_port, const Credentials& credentials,
                                      const Deadline& deadline) {
  const wire::DescribeConfigsRequest request{
      .resources = {
          {.type = wire::ResourceType::broker, .keys = std::vector{std::string(admin_url_key)}}}};
  REGENT_ASSIGN(connection, KafkaConnection::open(kafka_port, credentials, deadline));
  const auto response = connection.ask(request, deadline);
  if (!response && response.error().code == ErrorCode::unreachable && !credentials.uses_sasl() &&
      std::chrono::steady_clock::now() < deadline.at) {
    return fail(ErrorCode::unreachable,
                "it hung up after the greeting, as a listener that demands SASL does; if it is "
                "one, give --command-config: {}",
                response.error().message);
  }
  REGENT_TRY(response);
  std::string admin_url;
  for (const auto& resource : response->resources) {
    for (const auto& config : resource.configs) {
      if (config.name == admin_url_key && config.value) admin_url = *config.value;
    }
  }
  // A broker that has not joined a cluster hangs up rather than answer.
  Result<wire::MetadataResponse> cluster = ask_which_cluster(connection, deadline);
  return Discovered{
      admin_url, {std::move(connection), cluster ? *std::move(cluster) : wire::MetadataResponse()}};
}

Result<HttpUrl> parse_admin_url(std::string_view url) {
  const std::optional<HttpUrl> parsed = parse_http_url(url);
  if (parsed && !parsed->endpoint.host.empty()) return *parsed;
  if (url.find('@') != std::string_view::npos) {
    return fail(ErrorCode::invalid_usage,
                "an admin URL cannot hold a password; give that in --command-config");
  }
  return fail(ErrorCode::invalid_usage, "'{}' is not an admin URL such as http://localhost:10092",
              printable(url));
}

}  // namespace regent
