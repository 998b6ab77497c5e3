#pragma once

// Changes to the names in a log's folder. None is synced, and each range leaves out its end.

#include "cluster/log/directory/log_folder.h"
#include "cluster/log/log_state.h"

namespace regent {

/// Sets an offset that is stored as the name of an empty file, which is atomic and needs no space.
/// Zero has no file.
Status move_marker(LogState& log, std::string_view kind, Offset& marker, Offset to);
/// Sets `marker` from the files found. Should there be several, the greatest counts.
Status load_marker(LogState& log, std::string_view kind, const std::set<Offset>& found,
                   Offset& marker);

/// With their indexes. The space is freed beside the loop.
Status remove_segments(LogState& log, const FolderListing& listing, Offset from, Offset to);
Status remove_checkpoints(LogState& log, const FolderListing& listing, Offset from, Offset to);

/// Renames the logs of deleted topics that still have this name.
Status displace_namesakes(LogContext& context, const std::string& name);
Status rename_folder(LogState& log, const std::string& name);

/// Takes the whole folder away, and with it the log's place in the notes.
Status discard_folder(LogState& log);

}  // namespace regent
