#include "cluster/wire/served_apis.h"

#include <array>

#include "cluster/wire/api_versions.h"
#include "cluster/wire/describe_configs.h"
#include "cluster/wire/fetch.h"
#include "cluster/wire/find_coordinator.h"
#include "cluster/wire/init_producer_id.h"
#include "cluster/wire/list_offsets.h"
#include "cluster/wire/metadata.h"
#include "cluster/wire/offset_for_leader_epoch.h"
#include "cluster/wire/produce.h"

namespace regent::wire {
namespace {

// Clients use the highest version in common, so list only what the broker handles.
constexpr std::array served_apis{
    produce_api,          fetch_api,        list_offsets_api,     metadata_api,
    find_coordinator_api, api_versions_api, init_producer_id_api, offset_for_leader_epoch_api,
    describe_configs_api};

}  // namespace

Bytes answer_api_versions(const RequestHeader& request) {
  ApiVersionsResponse response;
  for (const Api& api : served_apis) {
    response.apis.push_back({api.key, api.min_advertised, api.max_version});
  }
  if (api_versions_api.serves(request.version)) {
    return encode_response(response, request.version, request.correlation_id);
  }
  response.error = KafkaError::unsupported_version;
  return encode_response(response, 0, request.correlation_id);
}

}  // namespace regent::wire
