#pragma once

#include "cli/local/local_cluster.h"

namespace regent {

/// Moves this process, which must have one thread, into a network namespace in which only the
/// cluster's ports answer. A helper stays outside to relay them, until this process has ended.
Status confine_to(const LocalCluster& cluster);

}  // namespace regent
