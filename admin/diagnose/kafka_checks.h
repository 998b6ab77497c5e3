#pragma once

// What only an Apache Kafka cluster can suffer from. Not for use outside this folder.

#include "admin/diagnose/examination.h"

namespace regent {

/// For a cluster whose controller does not answer.
Finding missing_kafka_controller(const Examination& exam);
/// KRaft controllers that have stopped following the active one.
void check_kraft_quorum(Examination& exam);
/// Log directories that have failed under brokers that run on.
void check_failed_log_dirs(Examination& exam);
/// Adds what an unclean election would choose, since Kafka does not look at the logs.
void explain_kafka_winner(const Examination& exam, const std::vector<TopicPartition>& names,
                          Finding& finding);

}  // namespace regent
