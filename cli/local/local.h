#pragma once

// The subcommands of `regent local`, and what they share.

#include "admin/backend/backend.h"
#include "cli/framework/context.h"
#include "cli/local/local_cluster.h"
#include "cli/local/rehearsal.h"

namespace regent {

namespace local_flags {
constexpr RequiredTextFlag dir{"--dir", "DIR", "The cluster's folder"};
constexpr TextFlag rack{"--rack", "RACK", "Set the broker's rack"};
constexpr RepeatedFlag set{"--set", "KEY=VALUE", "Put a line in the broker's server.properties"};
constexpr PositiveFlag brokers{"--brokers", "N", "How many (default 3)"};
constexpr PositiveFlag base_port{
    "--base-port", "PORT", "The first broker's Kafka port; the others follow it (default 9092)"};
constexpr ChoiceFlag<std::string> metadata{
    "--metadata", "embedded|zookeeper|quorum",
    "The metadata store (default embedded). Brokers 1 to 3 found a quorum"};
constexpr TextFlag racks{"--racks", "A,B,C", "Racks, dealt to the brokers in turn"};
constexpr TextFlag from_snapshot{
    "--from-snapshot", "FILE",
    "Start a rehearsal: a copy of the snapshot's cluster, with empty logs"};
constexpr Toggle unconfined{"--unconfined", "Let the command reach the whole network"};
}  // namespace local_flags

Command local_command();

Result<ExitCode> run_local_up(Context& context);
Result<ExitCode> run_local_status(Context& context);
Result<ExitCode> run_local_down(Context& context);
Result<ExitCode> run_local_start(Context& context);
Result<ExitCode> run_local_stop(Context& context);
Result<ExitCode> run_local_restart(Context& context);
Result<ExitCode> run_local_kill(Context& context);
Result<ExitCode> run_local_run(Context& context);

/// How long starting or stopping may take when --timeout is not given.
inline constexpr Duration local_default_timeout = 60s;

/// The cluster in --dir, checked against --expect-cluster-id.
Result<LocalCluster> open_local_cluster(const Context& context);
/// The values of --set, checked.
Result<ConfigMap> local_settings(Context& context);
/// The document of schemas/local.schema.json under --output json, and a table otherwise.
void show_local_cluster(Context& context, const LocalCluster& cluster);

struct UpRequest {
  ConfigMap settings;
  std::optional<Rehearsal> rehearsal;
  Duration timeout;
};

/// What --racks gives the broker at this position, counted from 0; none without the flag.
std::optional<std::string> rack_at(const Arguments& args, std::int32_t position);

/// Starts what is down, and waits until the cluster takes writes. The caller holds the lock,
/// and has read the record.
Status reopen_cluster(Context& context, const UpRequest& request, LocalCluster& cluster);

Result<std::unique_ptr<Backend>> connect_to_local(const LocalCluster& cluster,
                                                  const BrokerList& brokers);

/// Waits until `brokers` are live, every partition that they can bring back by themselves takes
/// acks=all writes, and `also` holds.
Result<Snapshot> wait_for_writes(Backend& backend, const BrokerList& brokers, Duration timeout,
                                 const std::function<bool(const Metadata&)>& also = {});

}  // namespace regent
