#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace regent {

/// Where a tool keeps something about a cluster between runs: regent/KIND-CLUSTER.json under
/// $XDG_STATE_HOME or ~/.local/state. None if neither is set.
std::optional<std::string> user_state_path(std::string_view kind, std::string_view cluster_id);

}  // namespace regent
