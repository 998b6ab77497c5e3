#pragma once

#include "cli/framework/context.h"

namespace regent {

/// The cluster narrowed to --topic, if that was given. A topic that does not exist is an error,
/// unless the broker that answers has no metadata at all.
Result<Snapshot> snapshot_of_named_topic(Context& context, bool statuses = false);

}  // namespace regent
