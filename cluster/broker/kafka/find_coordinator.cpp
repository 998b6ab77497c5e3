#include "cluster/broker/kafka/handlers.h"

namespace regent {

// There is never a coordinator. The API is served because librdkafka will not use lz4 without it.
void handle(KafkaServices& /*services*/, Exchange& exchange,
            const wire::FindCoordinatorRequest& request) {
  wire::FindCoordinatorResponse response;
  auto& refusal = response.coordinator;
  if (request.type == wire::CoordinatorType::group) {
    refusal.error = wire::KafkaError::coordinator_not_available;
    refusal.error_message = "This Regent has no consumer groups; assign partitions directly.";
  } else {
    refusal.error = wire::KafkaError::transactional_id_authorization_failed;
    refusal.error_message = "Regent does not offer transactions.";
  }
  for (const std::string& key : request.keys) response.coordinators.emplace_back(refusal).key = key;
  exchange.respond(response);
}

}  // namespace regent
