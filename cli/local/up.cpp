#include "cli/local/local.h"

#include <algorithm>
#include <csignal>
#include <limits>

#include "cli/local/servers.h"

namespace regent {
namespace {

constexpr std::int32_t default_local_brokers = 3;
constexpr std::int32_t default_base_port = 9092;
/// Each broker is a process with several threads, so a larger count is probably a typing error.
constexpr std::int32_t most_local_brokers = 500;

/// Each broker's own settings.
Result<std::map<BrokerId, ConfigMap>> plan_brokers(const Arguments& args,
                                                   const UpRequest& request) {
  if (request.rehearsal) return request.rehearsal->broker_files();
  const std::int32_t count = args[local_flags::brokers].value_or(default_local_brokers);
  std::map<BrokerId, ConfigMap> brokers;
  for (std::int32_t at = 0; at < std::min(count, most_local_brokers + 1); ++at) {
    ConfigMap& file = brokers[BrokerId{at + 1}];
    if (count >= 3) file = {{"default.replication.factor", "3"}, {"min.insync.replicas", "2"}};
    if (const auto rack = rack_at(args, at)) file["broker.rack"] = *rack;
  }
  return brokers;
}

Status check_kafka_ports(std::int64_t base, std::int64_t count) {
  if (count > most_local_brokers) {
    return usage_error("a local cluster has at most {} brokers", most_local_brokers);
  }
  if (base + count - 1 > std::numeric_limits<std::uint16_t>::max()) {
    return usage_error("--base-port {} leaves no room for {} below port 65536", base,
                       counted(count, "broker"));
  }
  for (std::int64_t port = base; port < base + count; ++port) {
    if (port_is_free(static_cast<std::uint16_t>(port))) continue;
    return fail(ErrorCode::in_use,
                "port {} is in use, or not open to this user; choose other ports with --base-port",
                port);
  }
  return {};
}

Status write_new_cluster(const Arguments& args, const UpRequest& request, LocalCluster& cluster) {
  REGENT_ASSIGN(brokers, plan_brokers(args, request));
  const std::int32_t base_port = args[local_flags::base_port].value_or(default_base_port);
  REGENT_TRY(check_kafka_ports(base_port, std::ssize(brokers)));
  for (auto& [id, file] : brokers) {
    for (const auto& [key, value] : request.settings) file[key] = value;
  }
  LocalRecord& record = cluster.record;
  record = {.dir = cluster.dir(),
            .metadata = args[local_flags::metadata].value_or("embedded"),
            .base_port = static_cast<std::uint16_t>(base_port),
            .first_broker_count = static_cast<std::int32_t>(brokers.size()),
            .settings = brokers.begin()->second};
  if (!request.settings.contains("broker.rack")) record.settings.erase("broker.rack");
  if (request.rehearsal) {
    record.snapshot_checksum = request.rehearsal->checksum();
    record.left_down = request.rehearsal->down_brokers();
  }
  PortPicker ports(record.base_port);
  if (cluster.uses_zookeeper()) {
    REGENT_ASSIGN(port, ports.pick());
    record.zookeeper_port = port;
  }
  // The record comes first, so that after an interruption the next `up` may remove the rest.
  REGENT_TRY(cluster.write_record());
  std::uint16_t port = record.base_port;
  for (const auto& [id, file] : brokers) {
    REGENT_ASSIGN(admin_port, ports.pick());
    REGENT_TRY(cluster.add_broker(id, port++, admin_port, file));
  }
  if (!request.rehearsal) return {};
  REGENT_TRY(request.rehearsal->save_load(cluster));
  return request.rehearsal->fail_disks(cluster);
}

Status create_cluster(const Arguments& args, const UpRequest& request, LocalCluster& cluster) {
  REGENT_TRY(write_new_cluster(args, request, cluster));
  Launch launch(cluster, request.timeout);
  const Status started = launch.start(cluster.brokers());
  launch.keep();  // The caller discards a cluster that fails, without waiting for handovers.
  REGENT_TRY(started);
  REGENT_TRY(launch.wait());

  std::string id;
  if (request.rehearsal) {
    REGENT_ASSIGN(staged, request.rehearsal->stage(cluster, request.timeout));
    id = staged;
  }
  const BrokerList running = without(cluster.brokers(), cluster.record.left_down);
  if (!running.empty()) {
    const auto shows_everything = [&](const Metadata& metadata) {
      return !request.rehearsal || request.rehearsal->is_shown_by(metadata);
    };
    REGENT_ASSIGN(backend, connect_to_local(cluster, running));
    REGENT_ASSIGN(
        snapshot,
        wait_for_writes(*backend,
                        without(running, request.rehearsal ? request.rehearsal->with_failed_disks()
                                                           : BrokerList()),
                        request.timeout, shows_everything));
    REGENT_TRY(wait_until_registered(cluster, running, request.timeout));
    id = snapshot.metadata.cluster.id;
  }
  cluster.record.cluster_id = id;
  return cluster.write_record();
}

/// If the first `up` was interrupted, brokers may still have started and been written to. A
/// half-made rehearsal is discarded anyway, as it would not be a whole copy.
bool may_hold_data(const LocalCluster& cluster) {
  if (!cluster.record.cluster_id.empty()) return true;
  const auto has_run = [&](BrokerId id) {
    std::error_code ignored;
    return std::filesystem::exists(cluster.log_file(id), ignored);
  };
  return !cluster.is_rehearsal() && std::ranges::any_of(cluster.brokers(), has_run);
}

/// Kills and removes a cluster that never finished starting.
void discard_cluster(const LocalCluster& cluster) {
  stop_local_cluster(cluster, SIGKILL, local_default_timeout);
  std::error_code ignored;
  for (const auto& entry : cluster.own_entries()) {
    if (entry != cluster.record_file()) std::filesystem::remove_all(entry, ignored);
  }
  std::filesystem::remove(cluster.record_file(), ignored);
}

Status bring_up(Context& context, const UpRequest& request, LocalCluster& cluster) {
  REGENT_ASSIGN(lock, cluster.lock());
  (void)lock;
  if (cluster.has_record()) {
    REGENT_TRY(cluster.read_record());
    if (may_hold_data(cluster)) return reopen_cluster(context, request, cluster);
    discard_cluster(cluster);
  }
  if (const auto entries = cluster.own_entries(); !entries.empty()) {
    return usage_error("{} is in the way of a new cluster; use another --dir",
                       printable(entries.front().string()));
  }
  if (!cluster.processes().empty() || zookeeper_process(cluster)) {
    return fail(
        ErrorCode::in_use,
        "a cluster that was in {0} is still running; stop it with: regent local down --dir {0}",
        cluster.shown_dir());
  }
  Status created = create_cluster(context.args(), request, cluster);
  if (!created) discard_cluster(cluster);
  return created;
}

Result<UpRequest> read_up_request(Context& context) {
  const Arguments& args = context.args();
  REGENT_TRY(args.excludes(local_flags::from_snapshot, {local_flags::brokers, local_flags::racks}));
  if (args[local_flags::metadata] == "quorum") {
    if (args.has(local_flags::from_snapshot)) {
      return usage_error("a rehearsal runs on the embedded or ZooKeeper store");
    }
    if (args[local_flags::brokers].value_or(default_local_brokers) < local_voters) {
      return usage_error("--metadata quorum takes at least {} brokers", local_voters);
    }
  }
  REGENT_ASSIGN(settings, local_settings(context));
  if (settings.contains("advertised.listeners")) {
    return usage_error("brokers cannot share one advertised.listeners");
  }
  UpRequest request{settings, {}, context.timeout().value_or(local_default_timeout)};
  if (const auto file = args[local_flags::from_snapshot]) {
    REGENT_ASSIGN(rehearsal, Rehearsal::read(*file));
    request.rehearsal = std::move(rehearsal);
  }
  return request;
}

}  // namespace

std::optional<std::string> rack_at(const Arguments& args, std::int32_t position) {
  const std::string list = args[local_flags::racks].value_or("");
  const std::vector<std::string_view> racks = split(list, ',');
  if (racks.empty()) return std::nullopt;
  return std::string(trim(racks[position % racks.size()]));
}

Result<ExitCode> run_local_up(Context& context) {
  REGENT_ASSIGN(request, read_up_request(context));
  REGENT_TRY(broker_program());
  REGENT_ASSIGN(cluster, LocalCluster::at(context.args()[local_flags::dir]));
  std::error_code error;
  const bool folder_is_new = std::filesystem::create_directories(cluster.dir(), error);
  if (error) {
    return fail(ErrorCode::io_error, "cannot create {}: {}", cluster.shown_dir(), error.message());
  }
  const Status up = bring_up(context, request, cluster);
  if (!up && folder_is_new) std::filesystem::remove(cluster.dir(), error);
  REGENT_TRY(up);

  show_local_cluster(context, cluster);
  if (context.json()) return ExitCode::ok;
  if (cluster.is_rehearsal()) {
    context.note("Run a script on it:  regent local run --dir {} -- SCRIPT", cluster.shown_dir());
  } else {
    context.note("Point the tools at it:  export REGENT_BOOTSTRAP_SERVER={}",
                 cluster.bootstrap_servers());
  }
  context.note("Stop it:  regent local down --dir {}", cluster.shown_dir());
  return ExitCode::ok;
}

}  // namespace regent
