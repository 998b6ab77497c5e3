#pragma once

#include "cluster/broker/kafka/exchange.h"

namespace regent {

/// Decodes the exchange's request and hands it to its handler. After an error nothing has been
/// done, and the connection should be closed, as Kafka would close it.
Status dispatch(KafkaServices& services, Exchange& exchange);
std::vector<wire::Api> served_apis();
/// The answer to an ApiVersions request.
Bytes list_served_apis(const BrokerContext& context, const wire::RequestHeader& request);

}  // namespace regent
