#pragma once

// How tools on the same machine tell which broker a process is. The broker keeps the answer in an
// open in-memory file, which they read through /proc. Unlike a pid file it cannot outlive the
// process, and unlike server.properties it cannot be edited or deleted meanwhile.

#include <sys/types.h>

#include "cluster/base/ids.h"

namespace regent {

struct BrokerCard {
  BrokerId id{};
  std::string roles;
  std::string local_dir;  ///< Empty unless it belongs to a local cluster.
  std::vector<std::string> log_dirs;
  REGENT_FIELDS(id, roles, local_dir, log_dirs)
};

/// For the rest of the process's life. False if the system does not allow it.
bool show_card(const BrokerCard& card);
/// None unless the process is a broker that this user may inspect.
std::optional<BrokerCard> read_card(pid_t pid);

}  // namespace regent
