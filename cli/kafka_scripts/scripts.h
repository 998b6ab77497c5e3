#pragma once

// The stand-ins for Kafka's kafka-*.sh scripts. Each runs the workflow of a Regent command, and
// this folder holds what is the script's own: its lines, extra flags, leniencies and exit codes.

#include "cli/framework/context.h"

namespace regent {

/// Gives the commands their stand-ins. cli/CMakeLists.txt makes a link for each name.
void add_stand_ins(std::vector<Command>& commands);

StandIn kafka_configs();
StandIn kafka_consumer_groups();
StandIn kafka_delete_records();
StandIn kafka_get_offsets();
StandIn kafka_leader_election();
StandIn kafka_log_dirs();
StandIn kafka_preferred_replica_election();
StandIn kafka_reassign_partitions();
StandIn kafka_server_start();
StandIn kafka_server_stop();
StandIn kafka_topics();

/// A failure as Kafka's tools name it, "org.apache.kafka.common.errors.XException: ...", where
/// scripts are known to look for that. Otherwise its own message.
std::string as_java_exception(const Error& error);

}  // namespace regent
