#pragma once

// The stand-ins for Kafka's kafka-*.sh scripts. Each runs the workflow of a Regent command, and
// this folder holds what is the script's own: its lines, extra flags, leniencies and exit codes.

#include "cli/framework/context.h"

namespace regent {

/// Gives the commands their stand-ins. cli/CMakeLists.txt makes a script for each name.
void add_stand_ins(std::vector<Command>& commands);

namespace script_flags {
constexpr TextFlag validate_regex{"--validate-regex", "REGEX",
                                  "Say whether a subscription pattern is valid"};
constexpr TextFlag zookeeper{"--zookeeper", "CONNECT", "Not supported; use --bootstrap-server"};
constexpr RepeatedFlag delete_config{"--delete-config", "KEY", "Has no effect, as in Kafka"};
}  // namespace script_flags

Result<ExitCode> run_kafka_acls(Context& context);
Result<ExitCode> run_kafka_configs(Context& context);
Result<ExitCode> run_kafka_consumer_groups(Context& context);
Result<ExitCode> run_kafka_delete_records(Context& context);
Result<ExitCode> run_kafka_get_offsets(Context& context);
Result<ExitCode> run_kafka_leader_election(Context& context);
Result<ExitCode> run_kafka_log_dirs(Context& context);
Result<ExitCode> run_kafka_preferred_replica_election(Context& context);
Result<ExitCode> run_kafka_reassign_partitions(Context& context);
Result<ExitCode> run_kafka_server_start(Context& context);
Result<ExitCode> run_kafka_server_stop(Context& context);
Result<ExitCode> run_kafka_topics(Context& context);
Result<ExitCode> run_kafka_transactions(Context& context);

// The users, clients and ips of kafka-configs.sh.
FlagList client_entity_flags();
bool names_client_entity(const Arguments& args);
Result<ExitCode> run_kafka_client_configs(Context& context);

/// A failure as Kafka's tools name it, "org.apache.kafka.common.errors.XException: ...", where
/// scripts are known to look for that. Otherwise its own message.
std::string as_java_exception(const Error& error);

}  // namespace regent
