#pragma once

// A rehearsal's logs are empty. So that it makes the same plans as the original, the tools lay the
// original's sizes, rates and groups over each snapshot of it.

#include "admin/snapshot/snapshot.h"

namespace regent {

/// In the rehearsal's folder.
inline constexpr std::string_view rehearsed_load_file = "original-load.json";

/// The folder of the rehearsal, if that is what the cluster is.
std::optional<std::string> rehearsal_directory(const Metadata& metadata);
std::optional<std::string> rehearsed_load_path(const Metadata& metadata);

/// What a rehearsal keeps of a snapshot in rehearsed_load_file: no address, config or cluster id.
Snapshot load_to_rehearse(const Snapshot& original);

/// Sizes follow the replicas to wherever the rehearsal has moved them, and the disks' free space
/// follows the sizes. Rates and groups are added only if `copy` was measured.
void add_rehearsed_load(const Snapshot& original, Snapshot& copy, bool has_every_topic);

}  // namespace regent
