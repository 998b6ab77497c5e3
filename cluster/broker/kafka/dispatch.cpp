#include "cluster/broker/kafka/dispatch.h"

#include "cluster/base/logging.h"
#include "cluster/broker/kafka/access_handlers.h"
#include "cluster/broker/kafka/acl_rules.h"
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

using namespace acl_rules;
using Op = AclOperation;

/// Any user may ask for the admin URL, since the admin API checks permissions itself.
bool only_finds_admin_api(const wire::DescribeConfigsRequest& request) {
  return request.resources.size() == 1 &&
         request.resources.front().type == wire::ResourceType::broker &&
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

/// Decides by the ACLs if the cluster has an authorizer, and otherwise by the caller's role. False
/// if the exchange is finished.
template <Right Needed, class Rule, class Request>
bool admit(KafkaServices& services, Exchange& exchange, Request& request) {
  if constexpr (std::is_same_v<Request, wire::DescribeConfigsRequest>) {
    if (only_finds_admin_api(request)) return true;
  }
  if (exchange.permissions().follow_acls()) {
    if (services.context.has_current_metadata) return Rule::admit(exchange, request);
    // Clients take a refusal as final, but after a closed connection they ask another broker.
    exchange.hang_up();
    return false;
  }
  if constexpr (std::is_same_v<Request, wire::MetadataRequest>) {
    request.allow_auto_topic_creation &= has_right(exchange.role, Right::write);
  }
  if (has_right(exchange.role, Needed)) return true;
  if (exchange.role == Role::application && services.context.own_record() == nullptr) {
    exchange.hang_up();  // Another broker's authorizer may be in force, and ACLs may allow this.
  } else if constexpr (Needed != Right::read) {
    deny(exchange, request, Needed, Rule::refusal);
  }
  return false;
}

template <class Request, Right Needed, class Rule>
constexpr Route route(Needs needs = Needs::metadata) {
  return {Request::api, needs, [](KafkaServices& services, Exchange& exchange) -> Status {
            REGENT_ASSIGN(request, wire::decode_request<Request>(exchange.frame));
            if (admit<Needed, Rule>(services, exchange, request))
              handle(services, exchange, request);
            return {};
          }};
}

Status list_routes(KafkaServices& services, Exchange& exchange);

/// The APIs that are served, which is also the list that ApiVersions advertises. Each has the right
/// that a role needs, and the rule that holds instead with an authorizer.
constexpr Route routes[] = {
    route<wire::ProduceRequest, Right::write, OnEachTopic<Op::write>>(Needs::nothing),
    route<wire::FetchRequest, Right::read, InHandler<>>(Needs::nothing),
    route<wire::ListOffsetsRequest, Right::read, OnEachTopic<Op::describe>>(Needs::nothing),
    route<wire::OffsetForLeaderEpochRequest, Right::read,
          OnClusterOr<Op::cluster_action, OnEachTopic<Op::describe>>>(Needs::nothing),
    route<wire::DeleteRecordsRequest, Right::administer, OnEachTopic<Op::delete_resource>>(
        Needs::nothing),
    route<wire::InitProducerIdRequest, Right::write, InHandler<>>(Needs::nothing),
    route<wire::DescribeConfigsRequest, Right::inspect, OnEachResource<Op::describe_configs>>(
        Needs::nothing),
    route<wire::SaslHandshakeRequest, Right::read, InHandler<>>(Needs::nothing),
    route<wire::SaslAuthenticateRequest, Right::read, InHandler<>>(Needs::nothing),
    {wire::api_versions_api, Needs::nothing, list_routes},
    route<wire::MetadataRequest, Right::read, InHandler<>>(Needs::current_metadata),
    route<wire::FindCoordinatorRequest, Right::read, InHandler<>>(),
    route<wire::CreateTopicsRequest, Right::administer,
          OnClusterOr<Op::create, OnEachTopic<Op::create>>>(),
    route<wire::CreatePartitionsRequest, Right::administer, OnEachTopic<Op::alter>>(),
    route<wire::DeleteTopicsRequest, Right::administer,
          InHandler<KafkaError::topic_authorization_failed>>(),
    route<wire::AlterConfigsRequest, Right::administer, OnEachResource<Op::alter_configs>>(),
    route<wire::IncrementalAlterConfigsRequest, Right::administer,
          OnEachResource<Op::alter_configs>>(),
    route<wire::ElectLeadersRequest, Right::administer, OnCluster<Op::alter>>(),
    route<wire::AlterPartitionReassignmentsRequest, Right::administer, OnCluster<Op::alter>>(),
    route<wire::ListPartitionReassignmentsRequest, Right::inspect, OnCluster<Op::describe>>(),
    route<wire::UnregisterBrokerRequest, Right::administer, OnCluster<Op::alter>>(),
    route<wire::DescribeQuorumRequest, Right::inspect, OnCluster<Op::describe>>(),
    route<wire::DescribeClusterRequest, Right::read, InHandler<>>(),
    route<wire::DescribeTopicPartitionsRequest, Right::read, InHandler<>>(),
    route<wire::DescribeLogDirsRequest, Right::inspect, OnCluster<Op::describe>>(),
    route<wire::AlterReplicaLogDirsRequest, Right::administer, OnCluster<Op::alter>>(),
    route<wire::JoinGroupRequest, Right::write, OnGroup<Op::read>>(),
    route<wire::SyncGroupRequest, Right::write, OnGroup<Op::read>>(),
    route<wire::HeartbeatRequest, Right::write, OnGroup<Op::read>>(),
    route<wire::LeaveGroupRequest, Right::write, OnGroup<Op::read>>(),
    route<wire::ConsumerGroupHeartbeatRequest, Right::read, OnGroup<Op::read>>(Needs::nothing),
    route<wire::OffsetCommitRequest, Right::write,
          Both<OnGroup<Op::read>, OnEachTopic<Op::read>>>(),
    route<wire::OffsetFetchRequest, Right::read,
          Both<OnGroup<Op::describe>, OnEachTopic<Op::describe>>>(),
    route<wire::OffsetDeleteRequest, Right::administer,
          Both<OnGroup<Op::delete_resource>, OnEachTopic<Op::read>>>(),
    route<wire::ListGroupsRequest, Right::inspect, InHandler<>>(),
    route<wire::DescribeGroupsRequest, Right::inspect, OnEachGroup<Op::describe>>(),
    route<wire::DeleteGroupsRequest, Right::administer, OnEachGroup<Op::delete_resource>>(),
    route<wire::DescribeAclsRequest, Right::inspect, OnCluster<Op::describe>>(),
    route<wire::CreateAclsRequest, Right::administer, OnCluster<Op::alter>>(),
    route<wire::DeleteAclsRequest, Right::administer, OnCluster<Op::alter>>(),
    route<wire::DescribeUserScramCredentialsRequest, Right::inspect, OnCluster<Op::describe>>(),
    route<wire::AlterUserScramCredentialsRequest, Right::administer, OnCluster<Op::alter>>(),
    route<wire::DescribeClientQuotasRequest, Right::inspect, OnCluster<Op::describe_configs>>(),
    route<wire::AlterClientQuotasRequest, Right::administer, OnCluster<Op::alter_configs>>(),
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
