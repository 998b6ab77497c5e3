#pragma once

// The subcommands of `regent local`, and what they share.

#include "cli/framework/context.h"
#include "cli/local/local_cluster.h"

namespace regent {

Result<ExitCode> run_local_up(Context& context);
Result<ExitCode> run_local_status(Context& context);
Result<ExitCode> run_local_down(Context& context);
Result<ExitCode> run_local_start(Context& context);
Result<ExitCode> run_local_stop(Context& context);
Result<ExitCode> run_local_restart(Context& context);
Result<ExitCode> run_local_kill(Context& context);
Result<ExitCode> run_local_run(Context& context);

Result<ExitCode> run_kafka_server_start(Context& context);
Result<ExitCode> run_kafka_server_stop(Context& context);

/// How long starting or stopping may take when --timeout is not given.
inline constexpr Duration local_default_timeout = 60s;

/// The cluster in --dir, checked against --expect-cluster-id.
Result<LocalCluster> open_local_cluster(const Context& context);
/// The values of --set, checked.
Result<ConfigMap> local_settings(Context& context);
/// The document of schemas/local.schema.json under --output json, and a table otherwise.
void show_local_cluster(Context& context, const LocalCluster& cluster);

}  // namespace regent
