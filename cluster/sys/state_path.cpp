#include "cluster/sys/state_path.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace regent {

std::optional<std::string> user_state_path(std::string_view kind, std::string_view cluster_id) {
  const char* state_home = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  std::string name(cluster_id);
  std::ranges::replace(name, '/', '_');
  if (state_home != nullptr && *state_home == '/') {
    return fmt::format("{}/regent/{}-{}.json", state_home, kind, name);
  }
  if (home != nullptr && *home == '/') {
    return fmt::format("{}/.local/state/regent/{}-{}.json", home, kind, name);
  }
  return std::nullopt;
}

}  // namespace regent
