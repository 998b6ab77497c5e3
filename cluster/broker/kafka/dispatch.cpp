#include "cluster/broker/kafka/dispatch.h"

#include "cluster/base/logging.h"
#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/broker/kafka/error_reply.h"
#include "cluster/broker/kafka/group_handlers.h"
#include "cluster/broker/kafka/handlers.h"
#include "cluster/wire/api_versions.h"
#include "cluster/wire/served_apis.h"

namespace regent {
namespace {

/// What a request needs. A broker with no metadata yet closes the connection rather than deny that
/// topics exist, and the client asks another. So does one whose list of leaders is out of date.
enum class Needs { nothing, metadata, current_metadata };

bool can_meet(Needs needs, const KafkaServices& services) {
  if (needs == Needs::nothing) return true;
  if (needs == Needs::current_metadata && services.link.is_left_behind()) return false;
  return services.context.own_record() != nullptr;
}

struct Route {
  wire::Api api;
  Needs needs;
  Status (*serve)(KafkaServices&, Exchange&);
};

constexpr auto on_cluster = wire::KafkaError::cluster_authorization_failed;
constexpr auto on_topic = wire::KafkaError::topic_authorization_failed;
constexpr auto on_group = wire::KafkaError::group_authorization_failed;

/// Any user may ask for the admin URL, since the admin API checks permissions itself.
bool only_finds_admin_api(const wire::DescribeConfigsRequest& request) {
  return request.resources.size() == 1 &&
         request.resources.front().keys == std::vector{std::string(admin_url_key)};
}

template <class Request>
void deny(Exchange& exchange, const Request& request, Right right, wire::KafkaError error) {
  const std::string why = fmt::format(
      "{} may not send {}: {}", exchange.principal.name, Request::api.name,
      exchange.role == Role::reader ? "it is in regent.readonly.users"
      : right == Right::inspect     ? "it is in neither super.users nor regent.readonly.users"
                                    : "it is not in super.users");
  log_sparingly(why);
  if constexpr (requires { request.acks; }) {
    if (request.acks == 0) return exchange.hang_up();
  }
  exchange.respond(ErrorReply(error, why).answer(request));
}

template <class Request, Right Needed, wire::KafkaError Refusal = on_cluster>
constexpr Route route(Needs needs = Needs::metadata) {
  return {Request::api, needs, [](KafkaServices& services, Exchange& exchange) -> Status {
            REGENT_ASSIGN(request, wire::decode_request<Request>(exchange.frame));
            bool allowed = has_right(exchange.role, Needed);
            if constexpr (std::is_same_v<Request, wire::DescribeConfigsRequest>) {
              allowed = allowed || only_finds_admin_api(request);
            } else if constexpr (std::is_same_v<Request, wire::MetadataRequest>) {
              request.allow_auto_topic_creation &= has_right(exchange.role, Right::write);
            }
            if (allowed) {
              handle(services, exchange, request);
            } else if constexpr (Needed != Right::read) {
              deny(exchange, request, Needed, Refusal);
            }
            return {};
          }};
}

Status list_routes(KafkaServices& services, Exchange& exchange);

/// The APIs that are served, which is also the list that ApiVersions advertises.
constexpr Route routes[] = {
    route<wire::ProduceRequest, Right::write, on_topic>(Needs::nothing),
    route<wire::FetchRequest, Right::read>(Needs::nothing),
    route<wire::ListOffsetsRequest, Right::read>(Needs::nothing),
    route<wire::OffsetForLeaderEpochRequest, Right::read>(Needs::nothing),
    route<wire::DeleteRecordsRequest, Right::administer, on_topic>(Needs::nothing),
    route<wire::InitProducerIdRequest, Right::write>(Needs::nothing),
    route<wire::DescribeConfigsRequest, Right::inspect>(Needs::nothing),
    route<wire::SaslHandshakeRequest, Right::read>(Needs::nothing),
    route<wire::SaslAuthenticateRequest, Right::read>(Needs::nothing),
    {wire::api_versions_api, Needs::nothing, list_routes},
    route<wire::MetadataRequest, Right::read>(Needs::current_metadata),
    route<wire::FindCoordinatorRequest, Right::read>(),
    route<wire::CreateTopicsRequest, Right::administer, on_topic>(),
    route<wire::CreatePartitionsRequest, Right::administer, on_topic>(),
    route<wire::DeleteTopicsRequest, Right::administer, on_topic>(),
    route<wire::AlterConfigsRequest, Right::administer>(),
    route<wire::IncrementalAlterConfigsRequest, Right::administer>(),
    route<wire::ElectLeadersRequest, Right::administer>(),
    route<wire::AlterPartitionReassignmentsRequest, Right::administer>(),
    route<wire::ListPartitionReassignmentsRequest, Right::inspect>(),
    route<wire::UnregisterBrokerRequest, Right::administer>(),
    route<wire::DescribeQuorumRequest, Right::inspect>(),
    route<wire::DescribeClusterRequest, Right::read>(),
    route<wire::DescribeTopicPartitionsRequest, Right::read>(),
    route<wire::DescribeLogDirsRequest, Right::inspect>(),
    route<wire::AlterReplicaLogDirsRequest, Right::administer>(),
    route<wire::JoinGroupRequest, Right::write, on_group>(),
    route<wire::SyncGroupRequest, Right::write, on_group>(),
    route<wire::HeartbeatRequest, Right::write, on_group>(),
    route<wire::LeaveGroupRequest, Right::write, on_group>(),
    route<wire::ConsumerGroupHeartbeatRequest, Right::read>(Needs::nothing),
    route<wire::OffsetCommitRequest, Right::write, on_group>(),
    route<wire::OffsetFetchRequest, Right::read>(),
    route<wire::OffsetDeleteRequest, Right::administer, on_group>(),
    route<wire::ListGroupsRequest, Right::inspect>(),
    route<wire::DescribeGroupsRequest, Right::inspect, on_group>(),
    route<wire::DeleteGroupsRequest, Right::administer, on_group>(),
};

Status list_routes(KafkaServices& services, Exchange& exchange) {
  exchange.respond_with(list_served_apis(services.context, exchange.header));
  return {};
}

}  // namespace

std::vector<wire::Api> served_apis() {
  std::vector<wire::Api> apis;
  for (const Route& served : routes) apis.push_back(served.api);
  return apis;
}

Bytes list_served_apis(const BrokerContext& context, const wire::RequestHeader& request) {
  std::vector<wire::Api> apis = served_apis();
  // Kafka on ZooKeeper has no quorum either, and a rehearsal stands for another cluster's.
  if (!context.config.zookeeper_connect.empty() ||
      context.config.file.contains(std::string(rehearsed_kafka_key))) {
    std::erase_if(apis,
                  [](const wire::Api& api) { return api.key == wire::ApiKey::describe_quorum; });
  }
  const std::string feature = "regent.version";
  wire::ApiVersionsResponse features;
  if (context.own_record() != nullptr) {
    const auto level = static_cast<std::int16_t>(context.metadata.cluster.feature_level);
    features.supported_features = {{feature, first_level, newest_level}};
    features.finalized_epoch = level;
    features.finalized_features = {{feature, level, level}};
  }
  return wire::answer_api_versions(request, apis, std::move(features));
}

Status dispatch(KafkaServices& services, Exchange& exchange) {
  for (const Route& served : routes) {
    if (served.api.key != exchange.header.key) continue;
    exchange.count_in(services.context.counters.requests[raw(served.api.key)],
                      services.context.loop.now());
    if (can_meet(served.needs, services)) return served.serve(services, exchange);
    exchange.hang_up();
    return {};
  }
  return fail(ErrorCode::unsupported, "API key {} is not served", raw(exchange.header.key));
}

}  // namespace regent
