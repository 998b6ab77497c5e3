#include "cluster/broker/kafka/dispatch.h"

#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/broker/kafka/group_handlers.h"
#include "cluster/broker/kafka/handlers.h"
#include "cluster/wire/api_versions.h"
#include "cluster/wire/served_apis.h"

namespace regent {
namespace {

/// A broker that has not yet been admitted knows of no topics. Rather than say that they are gone
/// it hangs up, and the client asks another.
enum class Needs { nothing, metadata };

struct Route {
  wire::Api api;
  Needs needs;
  Status (*serve)(KafkaServices&, Exchange&);
};

template <class Request>
constexpr Route route(Needs needs = Needs::metadata) {
  return {Request::api, needs, [](KafkaServices& services, Exchange& exchange) -> Status {
            REGENT_ASSIGN(request, wire::decode_request<Request>(exchange.frame));
            handle(services, exchange, request);
            return {};
          }};
}

Status list_routes(KafkaServices& services, Exchange& exchange);

/// Both what is served and what is advertised.
constexpr Route routes[] = {
    route<wire::ProduceRequest>(Needs::nothing),
    route<wire::FetchRequest>(Needs::nothing),
    route<wire::ListOffsetsRequest>(Needs::nothing),
    route<wire::OffsetForLeaderEpochRequest>(Needs::nothing),
    route<wire::DeleteRecordsRequest>(Needs::nothing),
    route<wire::InitProducerIdRequest>(Needs::nothing),
    route<wire::DescribeConfigsRequest>(Needs::nothing),
    {wire::api_versions_api, Needs::nothing, list_routes},
    route<wire::MetadataRequest>(),
    route<wire::FindCoordinatorRequest>(),
    route<wire::CreateTopicsRequest>(),
    route<wire::CreatePartitionsRequest>(),
    route<wire::DeleteTopicsRequest>(),
    route<wire::AlterConfigsRequest>(),
    route<wire::IncrementalAlterConfigsRequest>(),
    route<wire::ElectLeadersRequest>(),
    route<wire::AlterPartitionReassignmentsRequest>(),
    route<wire::ListPartitionReassignmentsRequest>(),
    route<wire::DescribeClusterRequest>(),
    route<wire::DescribeTopicPartitionsRequest>(),
    route<wire::DescribeLogDirsRequest>(),
    route<wire::JoinGroupRequest>(),
    route<wire::SyncGroupRequest>(),
    route<wire::HeartbeatRequest>(),
    route<wire::LeaveGroupRequest>(),
    route<wire::ConsumerGroupHeartbeatRequest>(Needs::nothing),
    route<wire::OffsetCommitRequest>(),
    route<wire::OffsetFetchRequest>(),
    route<wire::OffsetDeleteRequest>(),
    route<wire::ListGroupsRequest>(),
    route<wire::DescribeGroupsRequest>(),
    route<wire::DeleteGroupsRequest>(),
};

Status list_routes(KafkaServices& /*services*/, Exchange& exchange) {
  std::vector<wire::Api> apis;
  for (const Route& served : routes) apis.push_back(served.api);
  exchange.respond_with(wire::answer_api_versions(exchange.header, apis));
  return {};
}

}  // namespace

Status dispatch(KafkaServices& services, Exchange& exchange) {
  for (const Route& served : routes) {
    if (served.api.key != exchange.header.key) continue;
    if (served.needs == Needs::nothing || services.context.own_record() != nullptr) {
      return served.serve(services, exchange);
    }
    exchange.hang_up();
    return {};
  }
  return fail(ErrorCode::unsupported, "API key {} is not served", raw(exchange.header.key));
}

}  // namespace regent
