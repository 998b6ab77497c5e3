#include "cli/local/actions.h"
#include "cli/local/outside_commands.h"

namespace regent {
namespace {

/// For the actions that start, signal or look for the brokers' processes.
template <Run Action>
Result<ExitCode> beside_brokers(Context& context) {
  if (const auto outside = run_outside_if_confined(context.args()[local_flags::dir]))
    return *outside;
  return Action(context);
}

/// A subcommand for a cluster that exists.
Command local_action(const std::string& name, std::string summary, Run run) {
  return {
      .name = name,
      .summary = std::move(summary),
      .common = {.timeout = true},
      .flags = {local_flags::dir, flags::expect_cluster_id.with_help("Refuse any other cluster")},
      .examples = {fmt::format("regent local {} --dir ./cluster", name)},
      .run = run};
}

Command local_broker_action(const std::string& name, std::string summary, Run run) {
  Command command = local_action(name, std::move(summary), run);
  command.flags.push_back(flags::broker);
  command.examples.front() += " --broker 2";
  return command;
}

Command with_broker_settings(Command command) {
  command.flags.push_back(local_flags::rack);
  command.flags.push_back(local_flags::set);
  return command;
}

Command local_up_command() {
  using namespace local_flags;
  return {
      .name = "up",
      .summary = "Start a cluster, or reopen the one in the folder",
      .description =
          "Returns once the cluster takes writes. With three or more brokers, topics default to\n"
          "replication factor 3 and min.insync.replicas=2. Everything listens on 127.0.0.1 only.",
      .common = {.timeout = true},
      .flags = {dir, brokers, base_port, metadata, racks,
                set.with_help("Put a line in every broker's server.properties"), from_snapshot},
      .examples = {"regent local up --dir ./cluster",
                   "regent local up --dir ./rehearsal --base-port 19092 --from-snapshot prod.json"},
      .run = beside_brokers<run_local_up>};
}

Command local_run_command() {
  Command command = local_action("run", "Run a script against the cluster", run_local_run);
  command.description =
      "The command runs in a network namespace in which only this cluster's ports answer.\n"
      "REGENT_BOOTSTRAP_SERVER and REGENT_CLUSTER_ID name the cluster, and REGENT_LOCAL_DIR and\n"
      "REGENT_STOP_UNDER its folder. REGENT_COMMAND_CONFIG is unset, and regent and its\n"
      "kafka-*.sh scripts come first on the PATH. Exits as the command does.";
  command.flags.push_back(local_flags::unconfined);
  command.common = {.output = false};
  command.operands = "-- COMMAND [ARGUMENT]...";
  command.examples = {"regent local run --dir ./rehearsal -- ./runbook.sh"};
  return command;
}

}  // namespace

Command local_command() {
  Command status = local_action("status", "Show the brokers and their processes",
                                beside_brokers<run_local_status>);
  status.common = {};
  return {
      .name = "local",
      .summary = "Run a cluster on this machine, or rehearse on a copy of another",
      .examples = {"regent local up --dir ./cluster",
                   "regent local run --dir ./cluster -- regent doctor",
                   "regent local down --dir ./cluster"},
      .subcommands = {
          local_up_command(), status,
          local_action("down", "Stop the cluster and keep its data",
                       beside_brokers<run_local_down>),
          with_broker_settings(local_broker_action(
              "start", "Start a broker, or add one, and wait until it is registered",
              beside_brokers<run_local_start>)),
          local_broker_action("stop", "Stop a broker with SIGTERM, and wait",
                              beside_brokers<run_local_stop>),
          with_broker_settings(local_broker_action("restart",
                                                   "Stop a broker if it is running, then start it",
                                                   beside_brokers<run_local_restart>)),
          local_broker_action("kill", "Kill a broker with SIGKILL", beside_brokers<run_local_kill>),
          local_run_command()}};
}

}  // namespace regent
