#include "cli/groups/actions.h"
#include "cluster/base/text.h"

namespace regent {

void print_groups_error(Context& context, std::string_view message) {
  context.print("\nError: {}", message);
}

Result<ExitCode> groups_failure(Context& context, Error error) {
  if (!context.is_twin() || context.json() || error.code == ErrorCode::invalid_usage ||
      error.code == ErrorCode::wrong_cluster) {
    return error;
  }
  const bool about_topic =
      error.code == ErrorCode::unknown_topic || error.code == ErrorCode::unknown_partition;
  if (about_topic) context.warn(error.message);
  print_groups_error(context, "Executing consumer group command failed due to " +
                                  (about_topic ? as_java_exception(error) : error.message));
  return ExitCode::ok;
}

Result<ExitCode> report_group_gaps(Context& context, const std::vector<Error>& gaps) {
  const ExitCode code = report_gaps(context, gaps);
  if (gaps.empty() || !context.is_twin()) return code;
  return groups_failure(context, {ErrorCode::failed, gaps[0].message});
}

}  // namespace regent
