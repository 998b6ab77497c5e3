#pragma once

// Renames and removals in a log's folder. None is synced, and offset ranges exclude their end.

#include "cluster/log/directory/log_folder.h"
#include "cluster/log/log_state.h"

namespace regent {

/// Sets an offset that is stored as the name of an empty file, which is atomic and needs no space.
/// Zero has no file.
Status move_marker(LogState& log, std::string_view kind, Offset& marker, Offset to);
/// Sets `marker` from the files found. Should there be several, the greatest counts.
Status load_marker(LogState& log, std::string_view kind, const std::set<Offset>& found,
                   Offset& marker);

/// Removes the segments and their indexes. The space is freed off the event loop.
Status remove_segments(LogState& log, const FolderListing& listing, Offset from, Offset to);
Status remove_checkpoints(LogState& log, const FolderListing& listing, Offset from, Offset to);

/// Renames the logs of deleted topics that still have this name.
Status displace_namesakes(LogContext& context, const std::string& name);
Status rename_folder(LogState& log, const std::string& name);

/// Deletes the log's whole folder, and its slot in the EndNotes.
Status discard_folder(LogState& log);

}  // namespace regent
