#pragma once

#include "admin/backend/connect.h"

namespace regent {

struct ServeOptions {
  Endpoint listener;
  std::optional<std::string> config_file;  ///< TLS and users for `listener`.
  std::optional<std::string> state_folder;
  bool allow_changes = false;
  ConnectOptions connection;
  /// A further check of the cluster that was reached, by its id.
  std::function<Status(const std::string&)> check_cluster = [](const std::string&) {
    return Status();
  };
};

/// Serves until `stop` is raised. It waits for a cluster that is down, but fails if the first one
/// that answers is the wrong one or refuses the login.
Status run_server(ServeOptions options, const Interrupt& stop);

}  // namespace regent
