#pragma once

// What only an Apache Kafka cluster can suffer from. Not for use outside this folder.

#include "admin/diagnose/examination.h"

namespace regent {

/// The finding for a cluster whose controller does not answer.
Finding missing_kafka_controller(const Examination& exam);
/// Reports KRaft controllers that have stopped following the active one.
void check_kraft_quorum(Examination& exam);
/// Reports failed log directories on brokers that are still running.
void check_failed_log_dirs(Examination& exam);
/// Adds what an unclean election would choose, since Kafka does not look at the logs.
void explain_kafka_winner(const Examination& exam, const std::vector<TopicPartition>& names,
                          Finding& finding);

}  // namespace regent
