#pragma once

#include "admin/backend/kafka/session.h"

namespace regent {

/// What only the controller knows. The rest of a snapshot is a broker's copy of the metadata.
struct ControllerView {
  struct Move {
    BrokerList replicas;
    Reassignment reassignment;  ///< Has no job id: Kafka has no jobs.
  };

  bool answers = true;
  std::map<TopicPartition, Move> moves;
  std::set<Withheld> withheld;
  std::optional<KraftQuorum> kraft;  ///< Lists no voters if they are unknown.
  std::optional<BrokerId> kraft_leader;
};

Result<ControllerView> read_controller_view(KafkaClient& client, bool with_quorum = true);

}  // namespace regent
