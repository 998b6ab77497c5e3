#include "cluster/broker/kafka/handlers.h"

namespace regent {

void handle(KafkaServices& services, Exchange& exchange,
            const wire::InitProducerIdRequest& request) {
  wire::InitProducerIdResponse response;
  const BrokerRecord* self = services.context.own_record();
  if (request.transactional_id) {
    response.error = wire::KafkaError::transactional_id_authorization_failed;
  } else if (self == nullptr) {
    response.error = wire::KafkaError::coordinator_load_in_progress;
  } else {
    // No two runs share an incarnation, so ids are unique with no help from controller or store.
    response.producer_id =
        std::int64_t{raw(self->incarnation)} << 32 | services.producer_ids_issued++;
  }
  exchange.respond(response);
}

}  // namespace regent
