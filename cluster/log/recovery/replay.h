#pragma once

#include <limits>
#include <optional>

#include "cluster/log/directory/log_folder.h"
#include "cluster/log/log_state.h"

namespace regent {

inline constexpr Offset no_offset_limit = std::numeric_limits<Offset>::max();

struct ReplayRules {
  /// The replay stops before the batch that holds this offset.
  Offset limit = no_offset_limit;
  /// Later checkpoints may describe records that were lost, and are not used.
  Offset checkpoints_up_to = no_offset_limit;
  /// Segments that end at or before this may be taken as `log` already knows them.
  Offset known_below = 0;
  /// Reads from the device, not the page cache, wherever there is no checkpoint.
  bool distrust_cache = false;
};

/// A log as its files show it, as far as they are sound.
struct Replayed {
  std::unique_ptr<LogState> log;  ///< Only its segments, epochs, producers and checkpoints count.
  std::optional<Error> damage;    ///< Set if damage ended the replay early.
};

/// Works out a log's state from its checkpoints and the batches after them, from the base of its
/// first segment on. Startup and truncation both use it. Of the files, it only ever rewrites the
/// indexes and checkpoints of full segments.
Result<Replayed> replay_log(const LogState& log, const FolderListing& listing, ReplayRules rules);

}  // namespace regent
