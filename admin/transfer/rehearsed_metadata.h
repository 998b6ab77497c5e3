#pragma once

#include "admin/snapshot/snapshot.h"

namespace regent {

/// The metadata that makes a new cluster a copy of the snapshot's. `fresh` is what the new
/// cluster's own controller wrote, and the result keeps its identities.
Metadata rehearsed_metadata(const Snapshot& snapshot, const Metadata& fresh, WallTime now);

}  // namespace regent
