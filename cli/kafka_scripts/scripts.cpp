#include "cli/kafka_scripts/scripts.h"

#include <algorithm>

namespace regent {
namespace {

Command& command_named(std::vector<Command>& commands, std::string_view name) {
  const auto found = std::ranges::find(commands, name, &Command::name);
  REGENT_CHECK(found != commands.end());
  return *found;
}

}  // namespace

void add_stand_ins(std::vector<Command>& commands) {
  using namespace script_flags;
  const auto of = [&](std::string_view name) -> auto& { return command_named(commands, name); };
  of("acls").stand_ins = {{.name = "kafka-acls.sh",
                           .errors_to_stdout = true,
                           .error_prefix = "Error while executing ACL command: ",
                           .run = run_kafka_acls}};
  of("configs").stand_ins = {{.name = "kafka-configs.sh",
                              .error_prefix = "",
                              .flags = client_entity_flags(),
                              .run = run_kafka_configs}};
  of("delete-records").stand_ins = {
      {.name = "kafka-delete-records.sh", .run = run_kafka_delete_records}};
  of("elect").stand_ins = {{.name = "kafka-leader-election.sh", .run = run_kafka_leader_election},
                           {.name = "kafka-preferred-replica-election.sh",
                            .flags = {zookeeper},
                            .run = run_kafka_preferred_replica_election}};
  of("groups").stand_ins = {{.name = "kafka-consumer-groups.sh",
                             .flags = {validate_regex},
                             .run = run_kafka_consumer_groups}};
  of("log-dirs").stand_ins = {{.name = "kafka-log-dirs.sh", .run = run_kafka_log_dirs}};
  of("offsets").stand_ins = {{.name = "kafka-get-offsets.sh",
                              .error_prefix = "Error occurred: ",
                              .run = run_kafka_get_offsets}};
  of("reassign").stand_ins = {{.name = "kafka-reassign-partitions.sh",
                               .errors_to_stdout = true,
                               .run = run_kafka_reassign_partitions}};
  of("topics").stand_ins = {{.name = "kafka-topics.sh",
                             .errors_to_stdout = true,
                             .error_prefix = "Error while executing topic command : ",
                             .flags = {delete_config},
                             .run = run_kafka_topics}};
  of("transactions").stand_ins = {
      {.name = "kafka-transactions.sh", .raw_arguments = true, .run = run_kafka_transactions}};
  std::vector<Command>& local = of("local").subcommands;
  command_named(local, "start").stand_ins = {
      {.name = "kafka-server-start.sh", .raw_arguments = true, .run = run_kafka_server_start}};
  command_named(local, "down").stand_ins = {
      {.name = "kafka-server-stop.sh", .raw_arguments = true, .run = run_kafka_server_stop}};
}

std::string as_java_exception(const Error& error) {
  const std::string package = "org.apache.kafka.common.errors.";
  switch (error.code) {
    case ErrorCode::unknown_topic:
    case ErrorCode::unknown_partition:
      return package +
             "UnknownTopicOrPartitionException: This server does not host this topic-partition.";
    case ErrorCode::unknown_group:
      return package + "GroupIdNotFoundException: The group id does not exist.";
    case ErrorCode::offset_out_of_range:
      return package +
             "OffsetOutOfRangeException: The requested offset is not within the range of offsets "
             "maintained by the server.";
    default:
      return error.message;
  }
}

}  // namespace regent
