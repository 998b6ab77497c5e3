#pragma once

#include "cli/framework/context.h"

namespace regent {

Result<ExitCode> show_offsets(Context& context);
Result<ExitCode> show_log_dirs(Context& context);
Result<ExitCode> delete_listed_records(Context& context);

}  // namespace regent
