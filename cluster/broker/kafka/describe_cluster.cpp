#include "cluster/broker/kafka/admin_handlers.h"

namespace regent {

void handle(KafkaServices& services, Exchange& exchange,
            const wire::DescribeClusterRequest& request) {
  if (request.endpoint_type != wire::EndpointType::brokers) {
    return exchange.respond(wire::DescribeClusterResponse{
        .error = wire::KafkaError::mismatched_endpoint_type,
        .error_message = "Regent's controller has no endpoint of its own; ask any broker."});
  }
  const Metadata& metadata = services.context.metadata;
  wire::DescribeClusterResponse response{.cluster_id = metadata.cluster.id,
                                         .controller = advertised_controller(services)};
  for (const auto& [id, broker] : metadata.brokers) {
    const Endpoint* address = exchange.caller.listener.address_of(broker);
    if (address == nullptr || (!broker.is_up() && !request.include_fenced)) continue;
    response.brokers.push_back({id, address->host, address->port, broker.rack, !broker.is_up()});
  }
  if (request.include_authorized_operations) {
    response.authorized_operations = exchange.permissions().operations_on_cluster();
  }
  exchange.respond(response);
}

}  // namespace regent
