#pragma once

// At startup: tidying up after the retention or compaction that the last run was in the middle of.

#include "cluster/log/recovery/replay.h"

namespace regent {

/// Finishes any swap, and lists the folder as that leaves it.
Result<FolderListing> list_after_swaps(LogState& log);

/// Sets the log's markers and the base of its first segment, and removes the files before that.
Status find_first_segment(LogState& log, const FolderListing& listing, ReplayRules rules);

}  // namespace regent
