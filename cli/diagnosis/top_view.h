#pragma once

#include "admin/monitor/usage.h"
#include "cli/framework/context.h"

namespace regent {

/// `now` is when the snapshot was taken.
std::string usage_table(UsageKind kind, const std::vector<Usage>& rows,
                        std::optional<WallTime> now);
/// An element of the list in schemas/top.schema.json.
Json usage_json(UsageKind kind, const Usage& usage);

}  // namespace regent
