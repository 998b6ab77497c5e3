#pragma once

#include "admin/records/consumer_groups.h"
#include "cli/records/session.h"

namespace regent {

Result<ExitCode> list_groups(Context& context);
Result<ExitCode> describe_groups(Context& context);
Result<ExitCode> reset_group_offsets(Context& context);
Result<ExitCode> delete_groups(Context& context);
Result<ExitCode> delete_offsets_of_group(Context& context);
/// Whether a pattern would do for a subscription. It needs no cluster.
Result<ExitCode> validate_subscription_pattern(Context& context);

/// As kafka-consumer-groups.sh does: on stdout, after an empty line.
void print_groups_error(Context& context, std::string_view message);

/// What kafka-consumer-groups.sh makes of a failure: unless it is bad usage, a line on stdout and
/// exit code 0. Under Regent's name it gives the error back.
Result<ExitCode> groups_failure(Context& context, Error error);

/// report_gaps(), and under the twin's name groups_failure().
Result<ExitCode> report_group_gaps(Context& context, const std::vector<Error>& gaps);

}  // namespace regent
