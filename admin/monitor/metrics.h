#pragma once

#include <string>

#include "cluster/model/measurements.h"

namespace regent {

/// The body of /metrics. What is unknown has no sample, and no label names a partition.
std::string metrics_text(const Measurements& now);

}  // namespace regent
