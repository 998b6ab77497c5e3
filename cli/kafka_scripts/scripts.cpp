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
  command_named(commands, "configs").stand_ins = {kafka_configs()};
  command_named(commands, "delete-records").stand_ins = {kafka_delete_records()};
  command_named(commands, "elect").stand_ins = {kafka_leader_election(),
                                                kafka_preferred_replica_election()};
  command_named(commands, "groups").stand_ins = {kafka_consumer_groups()};
  command_named(commands, "log-dirs").stand_ins = {kafka_log_dirs()};
  command_named(commands, "offsets").stand_ins = {kafka_get_offsets()};
  command_named(commands, "reassign").stand_ins = {kafka_reassign_partitions()};
  command_named(commands, "topics").stand_ins = {kafka_topics()};
  std::vector<Command>& local = command_named(commands, "local").subcommands;
  command_named(local, "start").stand_ins = {kafka_server_start()};
  command_named(local, "down").stand_ins = {kafka_server_stop()};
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
