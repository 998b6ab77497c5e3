#include "cli/framework/exit_code.h"

namespace regent {

ExitCode exit_code_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_usage:
    case ErrorCode::invalid_input:
    case ErrorCode::invalid_config:
    case ErrorCode::invalid_topic:
    case ErrorCode::invalid_partitions:
    case ErrorCode::invalid_replication_factor:
    case ErrorCode::invalid_assignment:
    case ErrorCode::unknown_topic:
    case ErrorCode::unknown_partition:
    case ErrorCode::unknown_broker:
    case ErrorCode::unknown_job:
    case ErrorCode::unknown_group:
    case ErrorCode::not_found:
    case ErrorCode::topic_exists:
    case ErrorCode::already_exists:
      return ExitCode::usage;
    case ErrorCode::timed_out:
      return ExitCode::unfinished;
    case ErrorCode::unsafe:
    case ErrorCode::confirmation_required:
    case ErrorCode::not_authorized:
    case ErrorCode::wrong_cluster:
    case ErrorCode::broker_down:
    case ErrorCode::reassignment_in_progress:
      return ExitCode::problem;
    case ErrorCode::unreachable:
      return ExitCode::unreachable;
    case ErrorCode::unsupported:
      return ExitCode::unsupported;
    default:
      return ExitCode::failed;
  }
}

}  // namespace regent
