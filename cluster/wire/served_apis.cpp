#include "cluster/wire/served_apis.h"

namespace regent::wire {

Bytes answer_api_versions(const RequestHeader& request, const std::vector<Api>& served,
                          ApiVersionsResponse response) {
  for (const Api& api : served) {
    response.apis.push_back({api.key, api.min_advertised, api.max_version});
  }
  if (api_versions_api.serves(request.version)) {
    return encode_response(response, request.version, request.correlation_id);
  }
  response.error = KafkaError::unsupported_version;
  return encode_response(response, 0, request.correlation_id);
}

}  // namespace regent::wire
