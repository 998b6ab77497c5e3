#include "admin/operations/run_witness.h"

#include "admin/kafka/client.h"
#include "cluster/base/text.h"

namespace regent {

Result<RunWitness> RunWitness::of(Backend& backend, const BrokerRecord& broker) {
  REGENT_ASSIGN(client, backend.kafka_client());
  Result<KafkaConnection> connection = client->open(broker.endpoint);
  if (connection) return RunWitness(*std::move(connection));
  return fail(ErrorCode::broker_down,
              "broker {} does not answer at {} ({}), so its restart could not be followed",
              broker.id, printable(to_string(broker.endpoint)), connection.error().message);
}

}  // namespace regent
