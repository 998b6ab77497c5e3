#pragma once

#include "admin/snapshot_json/partition_entry.h"

namespace regent {

/// Parses a snapshot document. The objects of its `partitions` go to `entries` one at a time and
/// stay out of the tree, which for them would take ten times the memory of their text.
Result<nlohmann::ordered_json> parse_document(std::string_view text,
                                              std::vector<PartitionEntry>& entries);

}  // namespace regent
