#pragma once

#include <vector>

#include "cluster/model/metadata.h"

namespace regent {

/// Replica lists for `count` more partitions of `topic`, which need not exist yet. Each is spread
/// over racks as evenly as their sizes allow; then the topic is even over `brokers`, then broker
/// totals, then preferred leaders. Deterministic. Needs 1 <= factor <= brokers.size().
std::vector<BrokerList> place_partitions(const Metadata& metadata, std::string_view topic,
                                         const BrokerList& brokers, std::int32_t count,
                                         std::int32_t factor);

}  // namespace regent
