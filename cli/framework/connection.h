#pragma once

#include "admin/backend/connect.h"
#include "cli/framework/context.h"

namespace regent {

/// --expect-cluster-id, or else $REGENT_CLUSTER_ID. Without either, any cluster will do.
std::optional<std::string> expected_cluster_id(const Arguments& arguments);

/// Which cluster the user means. Its address comes from the first of: the flags or their context,
/// $REGENT_BOOTSTRAP_SERVER, bootstrap.servers in --command-config, and localhost:9092.
Result<ConnectOptions> connect_options(const Arguments& arguments);

/// Fails as wrong_cluster if the client's file names another cluster than `options` has reached.
Status check_sources_agree(const Arguments& arguments, ConnectOptions options,
                           const std::string& cluster_id);

/// Backend::records(), with --timeout as the wait for leaders and coordinators that move.
Result<std::shared_ptr<RecordsBackend>> records_of(Context& context);

}  // namespace regent
