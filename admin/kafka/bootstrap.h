#pragma once

#include "admin/kafka/connection.h"
#include "cluster/wire/metadata.h"

namespace regent {

struct GreetedBroker {
  KafkaConnection connection;
  wire::MetadataResponse cluster;  ///< Its id, brokers and controller; no topics.

  bool has_joined() const {
    return !cluster.cluster_id.value_or("").empty() && !cluster.brokers.empty();
  }
};

Result<wire::MetadataResponse> ask_which_cluster(KafkaConnection& connection,
                                                 const Deadline& deadline);

/// Opens a connection and asks which cluster it leads to. If `cluster_id` is set, any other is
/// wrong_cluster.
Result<GreetedBroker> greet_kafka_port(const Endpoint& endpoint, const Credentials& credentials,
                                       const std::string& cluster_id, const Deadline& deadline);

/// Races the endpoints (see race_addresses()) and returns the first broker to answer.
Result<GreetedBroker> greet_any_kafka_port(const std::vector<Endpoint>& endpoints,
                                           const Credentials& credentials,
                                           const std::string& cluster_id, Duration timeout,
                                           const Interrupt* stop = nullptr);

}  // namespace regent
