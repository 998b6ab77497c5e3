#pragma once

#include "cluster/model/measurements.h"

namespace regent {

/// Takes linear time, and copies nothing that it counts.
ClusterTally tally_cluster(const Metadata& metadata);

}  // namespace regent
