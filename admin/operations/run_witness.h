#pragma once

#include "admin/backend/backend.h"
#include "admin/kafka/connection.h"

namespace regent {

/// Tells whether a process of an Apache Kafka broker has ended. Kafka gives its runs no number, and
/// a quick restart may never show in the metadata, but no connection outlives the process.
class RunWitness {
 public:
  /// Of the process that is running now. broker_down if it does not answer.
  static Result<RunWitness> of(Backend& backend, const BrokerRecord& broker);

  bool has_ended() { return connection_.is_closed(Patience::of(50ms)); }

 private:
  explicit RunWitness(KafkaConnection connection) : connection_(std::move(connection)) {}

  KafkaConnection connection_;
};

}  // namespace regent
