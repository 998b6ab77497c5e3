#pragma once

// Keeping what is cut from a log, in a folder that nothing ever deletes.

#include "cluster/log/directory/log_folder.h"
#include "cluster/log/log_state.h"

namespace regent {

struct SetAsideFiles {
  std::string folder;
  /// Segments from this base on were too large to copy, and are to be moved aside whole.
  Offset first_to_move = 0;
};

/// Durably copies what follows `last` in the log's files to a new segment file, named after the
/// offset at which `last` ends. On an error it leaves nothing behind.
Result<SetAsideFiles> copy_aside(const LogState& log, const FolderListing& listing,
                                 const Segment& last);

/// Whether what follows `last` is no more than an interrupted write leaves: the start of one
/// batch, or zeros.
Result<bool> is_only_torn(const LogState& log, const FolderListing& listing, const Segment& last);

}  // namespace regent
