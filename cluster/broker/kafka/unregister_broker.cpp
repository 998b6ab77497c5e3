#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/broker/kafka/forwarding.h"

namespace regent {

void handle(KafkaServices& services, Exchange& exchange,
            const wire::UnregisterBrokerRequest& request) {
  auto& forwarding = Forwarding<wire::UnregisterBrokerResponse>::begin(services, exchange);
  wire::UnregisterBrokerResponse& response = forwarding.response;
  forwarding.ask(ForgetBroker{request.broker}, [&response](const Result<Done>& reply) {
    if (reply) return;
    set_error(response, reply.error());
    if (reply.error().code == ErrorCode::unknown_broker) {
      response.error = wire::KafkaError::broker_id_not_registered;
    }
  });
  forwarding.respond_when_answered();
}

}  // namespace regent
