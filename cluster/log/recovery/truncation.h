#pragma once

// How a log shrinks: on request, and at startup when its files are torn or damaged.

#include "cluster/log/recovery/replay.h"

namespace regent {

/// Log::truncate.
Result<std::optional<SetAside>> truncate_log(LogState& log, Offset offset, Keep keep);

/// Loads a log that has a folder, and cuts off whatever follows its last sound batch. `noted` is
/// its end as the last run noted it. This blocks.
Status recover_log(LogState& log, const std::optional<EndNotes::Note>& noted);

}  // namespace regent
