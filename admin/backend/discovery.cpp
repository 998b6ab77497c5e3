#include "admin/backend/discovery.h"

#include "cluster/base/text.h"
#include "cluster/model/listeners.h"
#include "cluster/model/settings.h"
#include "cluster/wire/codec.h"
#include "cluster/wire/describe_configs.h"
#include "cluster/wire/metadata.h"

namespace regent {
namespace {

// Served by every Kafka from 1.1 to 4.
constexpr wire::Version describe_configs_version = 1;
constexpr wire::Version metadata_version = 4;
/// Above any broker's whole configuration. The first bytes of HTTP or TLS make a larger number.
constexpr std::int32_t max_discovery_reply_bytes = mebibyte;

Error not_a_kafka_port() {
  return {ErrorCode::unreachable, "what answers there is not a plaintext Kafka port"};
}

template <class Request>
Result<typename Request::Response> ask_kafka_port(const Socket& socket, const Request& request,
                                                  wire::Version version, const Patience& patience) {
  const Bytes frame = wire::encode_request(request, version, 1, "regent");
  Bytes sized;
  append_big_endian(sized, static_cast<std::int32_t>(frame.size()));
  REGENT_TRY(socket.write_all(sized + frame, patience));
  REGENT_ASSIGN(prefix, socket.read_exactly(sizeof(std::int32_t), patience));
  const auto size = load_big_endian<std::int32_t>(prefix.data());
  if (size < 0 || size > max_discovery_reply_bytes) return not_a_kafka_port();
  REGENT_ASSIGN(reply, socket.read_exactly(size, patience));
  auto response = wire::decode_response<typename Request::Response>(reply, version);
  if (!response) return not_a_kafka_port();
  return response;
}

/// A broker that has not joined a cluster hangs up rather than answer.
std::string ask_cluster_id(const Socket& socket, const Patience& patience) {
  wire::MetadataRequest no_topics;
  no_topics.topics.emplace();
  const auto response = ask_kafka_port(socket, no_topics, metadata_version, patience);
  return response ? response->cluster_id.value_or("") : "";
}

}  // namespace

Result<Discovered> discover_admin_url(const Endpoint& kafka_port, const Patience& patience) {
  const wire::DescribeConfigsRequest request{
      .resources = {
          {.type = wire::ResourceType::broker, .keys = std::vector{std::string(admin_url_key)}}}};
  REGENT_ASSIGN(socket, Socket::connect(kafka_port, patience));
  REGENT_ASSIGN(response, ask_kafka_port(socket, request, describe_configs_version, patience));
  for (const auto& resource : response.resources) {
    for (const auto& config : resource.configs) {
      if (config.name != admin_url_key || !config.value) continue;
      return Discovered{*config.value, ask_cluster_id(socket, patience)};
    }
  }
  return fail(ErrorCode::unsupported,
              "it has no Regent admin API, so it is probably Apache Kafka, which these tools "
              "cannot manage");
}

Result<Endpoint> parse_admin_url(std::string_view url) {
  constexpr std::string_view scheme = "http://";
  std::string_view address = trim(url);
  if (lower_case(address).starts_with(scheme)) address.remove_prefix(scheme.size());
  if (address.ends_with('/')) address.remove_suffix(1);
  const std::optional<Endpoint> endpoint = parse_listen_address(address);
  if (endpoint && !endpoint->host.empty()) return *endpoint;
  return fail(ErrorCode::invalid_usage, "'{}' is not an admin URL such as http://localhost:10092",
              printable(url));
}

}  // namespace regent
