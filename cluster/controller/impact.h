#pragma once

#include "cluster/model/impact.h"
#include "cluster/model/metadata.h"

namespace regent {

/// What the controller's own election code would do if `lost` went down together, now.
/// Unclean election is not counted on: a partition that would need it is listed as offline.
Impact impact_of_losing(const Metadata& metadata, const BrokerList& lost);

}  // namespace regent
