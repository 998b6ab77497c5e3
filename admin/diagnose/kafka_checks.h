#pragma once

// What only an Apache Kafka cluster can suffer from. Not for use outside this folder.

#include "admin/diagnose/examination.h"

namespace regent {

/// For a cluster whose controller does not answer.
Finding missing_kafka_controller(const Examination& exam);
/// KRaft controllers that have stopped following the active one.
void check_kraft_quorum(Examination& exam);
/// A log directory has failed under a broker that is still up.
Finding failed_kafka_directory(const Examination& exam, BrokerId id,
                               std::vector<TopicPartition> partitions);
/// Adds what an unclean election would choose, since Kafka does not look at the logs.
void explain_kafka_winner(const Examination& exam, const std::vector<TopicPartition>& names,
                          Finding& finding);

/// None unless some of `lost` are controllers too, and the rest would have no majority.
std::optional<QuorumLoss> kraft_quorum_loss(const Snapshot& snapshot, const BrokerList& lost);

}  // namespace regent
