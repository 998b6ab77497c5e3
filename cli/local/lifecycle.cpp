// down, start, stop, restart, kill and run.

#include <csignal>
#include <cstdlib>
#include <limits>

#include "cli/local/confinement.h"
#include "cli/local/local.h"
#include "cli/local/servers.h"

namespace regent {
namespace {

Duration local_timeout(const Context& context) {
  return context.timeout().value_or(local_default_timeout);
}

/// Under --output json it prints the cluster as it now is. The text has been printed already.
ExitCode finish_local_action(Context& context, const LocalCluster& cluster) {
  if (context.json()) show_local_cluster(context, cluster);
  return ExitCode::ok;
}

Result<BrokerId> existing_local_broker(const Context& context, const LocalCluster& cluster) {
  const BrokerId id = context.args()[flags::broker];
  if (contains(cluster.brokers(), id) || cluster.processes().contains(id)) return id;
  return fail(ErrorCode::unknown_broker, "the cluster in {} has no broker {}; it has {}",
              cluster.shown_dir(), id, to_string(cluster.brokers()));
}

/// Says whether the broker was running.
Result<bool> end_local_broker(const Context& context, const LocalCluster& cluster, BrokerId id,
                              int signal) {
  const std::map<BrokerId, LocalProcess> running = cluster.processes();
  if (!running.contains(id)) return false;
  if (end_processes({running.at(id)}, signal, local_timeout(context))) return true;
  return fail(ErrorCode::timed_out,
              "broker {0} has not ended within {1}; to force it: regent local kill --dir {2} "
              "--broker {0}",
              id, format_duration(local_timeout(context)), cluster.shown_dir());
}

Result<ExitCode> signal_local_broker(Context& context, int signal, std::string_view done) {
  REGENT_ASSIGN(cluster, open_local_cluster(context));
  REGENT_ASSIGN(id, existing_local_broker(context, cluster));
  context.announce_cluster(cluster.record.cluster_id);
  REGENT_ASSIGN(was_running, end_local_broker(context, cluster, id, signal));
  context.print("Broker {} {}.", id, was_running ? done : "was down already");
  return finish_local_action(context, cluster);
}

Result<ConfigMap> settings_of_one_broker(Context& context) {
  REGENT_ASSIGN(settings, local_settings(context));
  if (const auto rack = context.args()[local_flags::rack]) settings["broker.rack"] = *rack;
  return std::move(settings);
}

/// The new broker gets the port after the highest in use.
Status add_local_broker(const LocalCluster& cluster, BrokerId id, ConfigMap settings) {
  int port = cluster.record.base_port;
  for (const BrokerId other : cluster.brokers()) {
    REGENT_ASSIGN(config, cluster.config(other));
    port = std::max(port, config.listener.port + 1);
  }
  const auto narrow = static_cast<std::uint16_t>(port);
  if (port > std::numeric_limits<std::uint16_t>::max() || !port_is_free(narrow)) {
    return fail(ErrorCode::in_use, "broker {} needs port {}, which is not free", id, port);
  }
  REGENT_ASSIGN(admin_port, port_picker_for(cluster).pick());
  settings.insert(cluster.record.settings.begin(), cluster.record.settings.end());
  return cluster.add_broker(id, narrow, admin_port, settings);
}

/// Says whether it had to be started.
Result<bool> start_local_broker(Context& context, LocalCluster& cluster, BrokerId id,
                                const ConfigMap& settings) {
  REGENT_ASSIGN(lock, cluster.lock());
  REGENT_TRY(cluster.read_record());
  bool edited = false;
  if (contains(cluster.brokers(), id)) {
    REGENT_ASSIGN(changed, cluster.edit_brokers({id}, settings));
    edited = !changed.empty();
  } else {
    REGENT_TRY(add_local_broker(cluster, id, settings));
  }
  if (std::erase(cluster.record.left_down, id) > 0) REGENT_TRY(cluster.write_record());

  Launch launch(cluster, local_timeout(context));
  REGENT_TRY(launch.start({id}));
  lock.reset();
  const Status registered = launch.wait();
  const bool launched = launch.launched_any();
  // One that is only slow, or is waiting for the store, is left to carry on.
  if (registered || registered.error().code == ErrorCode::timed_out) launch.keep();
  REGENT_TRY(registered);
  if (edited && !launched) context.warn("the new settings take effect when the broker restarts");
  return launched;
}

}  // namespace

Result<ExitCode> run_local_start(Context& context) {
  REGENT_TRY(broker_program());
  REGENT_ASSIGN(cluster, open_local_cluster(context));
  REGENT_ASSIGN(settings, settings_of_one_broker(context));
  const BrokerId id = context.args()[flags::broker];
  const bool is_new = !contains(cluster.brokers(), id);
  context.announce_cluster(cluster.record.cluster_id);
  REGENT_ASSIGN(launched, start_local_broker(context, cluster, id, settings));
  REGENT_ASSIGN(config, cluster.config(id));
  context.print("Broker {} {} on {}.", id,
                is_new     ? "added"
                : launched ? "started"
                           : "was running already",
                to_string(config.listener));
  return finish_local_action(context, cluster);
}

Result<ExitCode> run_local_restart(Context& context) {
  REGENT_TRY(broker_program());
  REGENT_ASSIGN(cluster, open_local_cluster(context));
  REGENT_ASSIGN(settings, settings_of_one_broker(context));
  REGENT_ASSIGN(id, existing_local_broker(context, cluster));
  // A broker is not stopped unless its file will load.
  REGENT_TRY(cluster.edit_brokers({id}, settings));
  REGENT_TRY(cluster.config(id));
  context.announce_cluster(cluster.record.cluster_id);
  REGENT_TRY(end_local_broker(context, cluster, id, SIGTERM));
  REGENT_TRY(start_local_broker(context, cluster, id, {}));
  context.print("Broker {} restarted.", id);
  return finish_local_action(context, cluster);
}

Result<ExitCode> run_local_stop(Context& context) {
  return signal_local_broker(context, SIGTERM, "stopped");
}

Result<ExitCode> run_local_kill(Context& context) {
  return signal_local_broker(context, SIGKILL, "killed");
}

Result<ExitCode> run_local_down(Context& context) {
  REGENT_ASSIGN(cluster, LocalCluster::at(context.args()[local_flags::dir]));
  // Whatever became of the folder, its processes can be stopped.
  const Result<FolderLock> lock = cluster.lock();
  const bool was_up = !cluster.processes().empty() || zookeeper_process(cluster);
  const Status known = cluster.read_record();
  if (!was_up) REGENT_TRY(known);
  if (context.has(flags::expect_cluster_id)) REGENT_TRY(open_local_cluster(context));

  if (!stop_local_cluster(cluster, SIGTERM, local_timeout(context))) {
    context.warn("what had not stopped within {} was killed",
                 format_duration(local_timeout(context)));
  }
  context.print("The cluster in {} {}{}.", cluster.shown_dir(),
                was_up ? "is down" : "was down already", known ? "; its data is kept" : "");
  return finish_local_action(context, cluster);
}

Result<ExitCode> run_local_run(Context& context) {
  if (context.args().operands().empty()) return usage_error("name a command to run, after --");
  REGENT_ASSIGN(cluster, open_local_cluster(context));
  if (cluster.processes().empty()) {
    context.warn("no broker is running; start them with: regent local up --dir {}",
                 cluster.shown_dir());
  }
  // Kafka's own scripts would ignore the cluster id, so ours come first.
  const char* inherited = std::getenv("PATH");
  const std::string path = fmt::format("{}:{}:{}", program_folder().string(),
                                       (program_folder().parent_path() / "kafka-bin").string(),
                                       inherited != nullptr ? inherited : "/usr/bin:/bin");
  const ConfigMap variables{{"REGENT_BOOTSTRAP_SERVER", cluster.bootstrap_servers()},
                            {"REGENT_CLUSTER_ID", cluster.record.cluster_id},
                            {"REGENT_LOCAL_DIR", cluster.dir()},
                            {"REGENT_STOP_UNDER", cluster.dir()},
                            {"PATH", path}};
  for (const auto& [name, value] : variables) ::setenv(name.c_str(), value.c_str(), 1);
  // It holds another cluster's login, which a rehearsal must not have and could not use.
  ::unsetenv("REGENT_COMMAND_CONFIG");
  ::unsetenv("REGENT_CONTEXT");
  if (!context.has(local_flags::unconfined)) REGENT_TRY(confine_to(cluster));
  return Error{ErrorCode::invalid_usage, become_program(context.args().operands()).message};
}

}  // namespace regent
