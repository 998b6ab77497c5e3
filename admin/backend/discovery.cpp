#include "admin/backend/discovery.h"

#include <limits>

#include "cluster/base/text.h"
#include "cluster/model/settings.h"
#include "cluster/wire/codec.h"
#include "cluster/wire/describe_configs.h"

namespace regent {
namespace {

/// The oldest that Kafka 4 serves, and served since Kafka 1.1.
constexpr wire::Version discovery_version = 1;
/// Above any broker's whole configuration. The first bytes of HTTP or TLS make a larger number.
constexpr std::int32_t max_discovery_reply_bytes = mebibyte;

Error not_a_kafka_port() {
  return {ErrorCode::unreachable, "what answers there is not a plaintext Kafka port"};
}

}  // namespace

Result<std::string> discover_admin_url(const Endpoint& kafka_port, const Patience& patience) {
  const wire::DescribeConfigsRequest request{
      .resources = {
          {.type = wire::ResourceType::broker, .keys = std::vector{std::string(admin_url_key)}}}};
  const Bytes frame = wire::encode_request(request, discovery_version, 1, "regent");
  Bytes sized;
  append_big_endian(sized, static_cast<std::int32_t>(frame.size()));

  REGENT_ASSIGN(socket, Socket::connect(kafka_port, patience));
  REGENT_TRY(socket.write_all(sized + frame, patience));
  REGENT_ASSIGN(prefix, socket.read_exactly(sizeof(std::int32_t), patience));
  const auto size = load_big_endian<std::int32_t>(prefix.data());
  if (size < 0 || size > max_discovery_reply_bytes) return not_a_kafka_port();
  REGENT_ASSIGN(reply, socket.read_exactly(size, patience));
  const auto response =
      wire::decode_response<wire::DescribeConfigsResponse>(reply, discovery_version);
  if (!response) return not_a_kafka_port();

  for (const auto& resource : response->resources) {
    for (const auto& config : resource.configs) {
      if (config.name == admin_url_key && config.value) return *config.value;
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
  const std::size_t colon = address.rfind(':');
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::int64_t port =
      colon == std::string_view::npos ? 0 : parse_integer(address.substr(colon + 1)).value_or(0);
  if (host.empty() || host.find_first_of("/@ ") != std::string_view::npos ||
      printable(host) != host || port < 1 || port > std::numeric_limits<std::uint16_t>::max()) {
    return fail(ErrorCode::invalid_usage, "'{}' is not an admin URL such as http://localhost:10092",
                printable(url));
  }
  return Endpoint{std::string(host), static_cast<std::uint16_t>(port)};
}

}  // namespace regent
