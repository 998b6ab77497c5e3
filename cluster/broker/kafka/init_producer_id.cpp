#include "cluster/broker/kafka/handlers.h"

namespace regent {

void handle(KafkaServices& services, Exchange& exchange,
            const wire::InitProducerIdRequest& request) {
  wire::InitProducerIdResponse response;
  const BrokerRecord* self = services.context.own_record();
  if (request.transactional_id) {
    response.error = wire::KafkaError::transactional_id_authorization_failed;
  } else if (!exchange.permissions().allow_idempotent_writes()) {
    response.error = wire::KafkaError::cluster_authorization_failed;
  } else if (self == nullptr) {
    response.error = wire::KafkaError::coordinator_load_in_progress;
  } else {
    // The incarnation makes the id unique without the controller or store. The time takes the high
    // bits because a log treats an id above all those it has forgotten as a new producer.
    constexpr int incarnation_bits = 21;
    services.last_producer_time =
        std::max(services.last_producer_time + 1ms, services.context.loop.wall_time());
    response.producer_id = services.last_producer_time.time_since_epoch().count()
                               << incarnation_bits |
                           (raw(self->incarnation) & ((1 << incarnation_bits) - 1));
  }
  exchange.respond(response);
}

}  // namespace regent
