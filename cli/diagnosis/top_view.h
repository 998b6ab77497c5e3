#pragma once

#include "admin/monitor/usage_report.h"
#include "cli/framework/context.h"

namespace regent {

/// `now` is when the snapshot was taken.
std::string usage_table(UsageKind kind, const std::vector<Usage>& rows,
                        std::optional<WallTime> now);

}  // namespace regent
