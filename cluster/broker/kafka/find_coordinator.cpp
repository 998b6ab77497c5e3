#include "cluster/broker/groups/coordinator.h"
#include "cluster/broker/kafka/handlers.h"

namespace regent {
namespace {

wire::FindCoordinatorResponse::Coordinator coordinator_for(KafkaServices& services,
                                                           const Exchange& exchange,
                                                           wire::CoordinatorType type,
                                                           const std::string& key) {
  // Clients give up on this error at once, where they would retry "not available" for ever.
  if (type != wire::CoordinatorType::group) {
    return {.key = key,
            .error = wire::KafkaError::transactional_id_authorization_failed,
            .error_message = "Regent does not offer transactions."};
  }
  if (!exchange.may(AclOperation::describe, ResourceKind::group, key)) {
    return {.key = key, .error = wire::KafkaError::group_authorization_failed};
  }
  if (key.size() > Group::longest_name) {
    return {.key = key,
            .error = wire::KafkaError::invalid_group_id,
            .error_message = fmt::format("A group id has at most {} bytes.", Group::longest_name)};
  }
  const Result<const BrokerRecord*> found = services.groups.locate(key);
  if (!found) {
    return {.key = key,
            .error = wire::KafkaError::coordinator_not_available,
            .error_message = found.error().message};
  }
  if (const Endpoint* address = exchange.caller.listener.address_of(**found)) {
    return {key, (*found)->id, address->host, address->port};
  }
  return {.key = key,
          .error = wire::KafkaError::coordinator_not_available,
          .error_message = fmt::format("Its coordinator, broker {}, has no listener {}.",
                                       (*found)->id, exchange.caller.listener.name)};
}

}  // namespace

void handle(KafkaServices& services, Exchange& exchange,
            const wire::FindCoordinatorRequest& request) {
  constexpr wire::Version asks_for_several = 4;
  if (exchange.header.version < asks_for_several) {
    return exchange.respond(wire::FindCoordinatorResponse{
        .coordinator = coordinator_for(services, exchange, request.type, request.key)});
  }
  answer_in_turns<wire::FindCoordinatorResponse>(
      services, exchange, request.keys,
      [&services, &exchange, type = request.type](const std::string& key, auto& response) {
        response.coordinators.push_back(coordinator_for(services, exchange, type, key));
      });
}

}  // namespace regent
