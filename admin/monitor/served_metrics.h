#pragma once

#include <string>

#include "admin/monitor/watched.h"

namespace regent {

/// The body of /metrics on `regent serve`. What is unknown has no sample. Of what is stale, only
/// the trouble and the list of what exists remain.
std::string served_metrics_text(const WatchedCluster& watched, WallTime now);

}  // namespace regent
