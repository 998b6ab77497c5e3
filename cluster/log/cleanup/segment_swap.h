#pragma once

// Putting one compacted segment in the place of several, so that no crash leaves a mixture.

#include "cluster/log/log_state.h"

namespace regent {

/// `path` is the synced file of `segment`, which spans exactly some of the log's full segments.
/// After disk_full the log is as it was.
Status swap_in(LogState& log, Segment segment, const std::string& path);

/// At startup: finishes the swap of the segment from `base` to `end`, whose file is in the folder.
Status finish_swap(LogState& log, Offset base, Offset end);

}  // namespace regent
