#pragma once

// Retention: first the log start offset advances, and later the files below it are deleted.

#include "cluster/log/directory/log_folder.h"
#include "cluster/log/log_state.h"

namespace regent {

/// Log::expired_below.
Offset first_retained(const LogState& log, const Retention& retention);

/// Moves the start, and closes the last segment if nothing in it is left. Nothing is synced.
Status move_start(LogState& log, Offset offset);

bool has_segments_below(const LogState& log, Offset offset);
/// Removes the segments that end at or below `start`, which must be durable by now: otherwise a
/// power cut could make them look lost.
Status drop_segments_below(LogState& log, Offset start);

/// Removes the files of all that precedes the segment at `base`.
Status remove_files_below(LogState& log, const FolderListing& listing, Offset base);

}  // namespace regent
