#pragma once

#include "admin/backend/connect.h"
#include "cli/framework/arguments.h"

namespace regent {

/// --expect-cluster-id, or else $REGENT_CLUSTER_ID. Empty if any cluster will do.
std::string expected_cluster_id(const Arguments& arguments);

/// Which cluster the user means. Its address comes from the first of: the flags,
/// $REGENT_BOOTSTRAP_SERVER, bootstrap.servers in --command-config, and localhost:9092.
Result<ConnectOptions> connect_options(const Arguments& arguments);

/// Having reached a cluster with `options`: wrong_cluster if the client's file names another.
Status check_sources_agree(const Arguments& arguments, ConnectOptions options,
                           const std::string& cluster_id);

}  // namespace regent
