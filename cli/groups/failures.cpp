#include "cli/groups/actions.h"

namespace regent {

void print_groups_error(Context& context, std::string_view message) {
  context.print("\nError: {}", message);
}

Result<ExitCode> groups_failure(Context& context, Error error) {
  if (!context.is_twin() || context.json() || error.code == ErrorCode::invalid_usage ||
      error.code == ErrorCode::wrong_cluster) {
    return error;
  }
  if (error.code == ErrorCode::unknown_topic || error.code == ErrorCode::unknown_partition) {
    context.warn(error.message);
    error.message = "This server does not host this topic-partition.";
  }
  print_groups_error(context, "Executing consumer group command failed due to " + error.message);
  return ExitCode::ok;
}

Result<ExitCode> report_group_gaps(Context& context, const std::vector<Error>& gaps) {
  const ExitCode code = report_gaps(context, gaps);
  if (gaps.empty() || !context.is_twin()) return code;
  return groups_failure(context, {ErrorCode::failed, gaps[0].message});
}

}  // namespace regent
