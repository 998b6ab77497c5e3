#include "cli/framework/command.h"

#include <algorithm>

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

FlagList Invocation::own_flags() const {
  FlagList own = command->flags;
  if (stand_in != nullptr) own.insert(own.end(), stand_in->flags.begin(), stand_in->flags.end());
  return own;
}

FlagList Invocation::common_flags() const {
  using namespace flags;
  const CommonOptions& options = command->common;
  FlagList common;
  if (options.cluster) common = {bootstrap_server, admin_url, command_config, expect_cluster_id};
  if (options.snapshot) common.push_back(snapshot);
  if (options.dry_run) common.push_back(dry_run);
  if (options.yes) common.push_back(yes);
  if (options.cluster || options.timeout) common.push_back(timeout);
  if (options.output) common.push_back(output);
  for (const FlagSpec& own : own_flags()) std::erase(common, own);
  return common;
}

FlagList Invocation::all_flags() const {
  FlagList all = own_flags();
  std::ranges::copy(common_flags(), std::back_inserter(all));
  return all;
}

}  // namespace regent
