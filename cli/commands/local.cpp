#include "cli/local/actions.h"
#include "cli/local/outside_commands.h"

namespace regent {
namespace {

/// For the actions that start, signal or look for the brokers' processes.
template <Run Action>
Result<ExitCode> beside_brokers(Context& context) {
  if (const auto outside = run_outside_if_confined(*context.args().text("--dir"))) return *outside;
  return Action(context);
}

Flag local_dir_flag() {
  return {"--dir", FlagType::text, "DIR", "The cluster's folder", Occurs::required};
}

Flag local_set_flag(std::string help) {
  return {"--set", FlagType::text, "KEY=VALUE", std::move(help), Occurs::repeatable};
}

/// A subcommand for a cluster that exists.
Command local_action(const std::string& name, std::string summary, Run run) {
  return {.name = name,
          .summary = std::move(summary),
          .common = {.timeout = true},
          .flags = {local_dir_flag(),
                    {"--expect-cluster-id", FlagType::text, "ID", "Refuse any other cluster"}},
          .examples = {fmt::format("regent local {} --dir ./cluster", name)},
          .run = run};
}

Command local_broker_action(const std::string& name, std::string summary, Run run) {
  Command command = local_action(name, std::move(summary), run);
  command.flags.push_back({"--broker", FlagType::broker, "N", "The broker", Occurs::required});
  command.examples.front() += " --broker 2";
  return command;
}

Command with_broker_settings(Command command) {
  command.flags.push_back({"--rack", FlagType::text, "RACK", "Set the broker's rack"});
  command.flags.push_back(local_set_flag("Put a line in the broker's server.properties"));
  return command;
}

Command local_up_command() {
  return {
      .name = "up",
      .summary = "Start a cluster, or reopen the one in the folder",
      .description =
          "Returns once the cluster takes writes. With three or more brokers, topics default to\n"
          "replication factor 3 and min.insync.replicas=2. Everything listens on 127.0.0.1 only.",
      .common = {.timeout = true},
      .flags = {local_dir_flag(),
                {"--brokers", FlagType::positive, "N", "How many (default 3)"},
                {"--base-port", FlagType::positive, "PORT",
                 "The first broker's Kafka port; the others follow it (default 9092)"},
                {"--metadata", FlagType::choice, "embedded|zookeeper|quorum",
                 "The metadata store (default embedded). Brokers 1 to 3 found a quorum"},
                {"--racks", FlagType::text, "A,B,C", "Racks, dealt to the brokers in turn"},
                local_set_flag("Put a line in every broker's server.properties"),
                {"--from-snapshot", FlagType::text, "FILE",
                 "Start a rehearsal: a copy of the snapshot's cluster, with empty logs"}},
      .examples = {"regent local up --dir ./cluster",
                   "regent local up --dir ./rehearsal --base-port 19092 --from-snapshot prod.json"},
      .run = beside_brokers<run_local_up>};
}

Command local_start_command() {
  Command command = with_broker_settings(
      local_broker_action("start", "Start a broker, or add one, and wait until it is registered",
                          beside_brokers<run_local_start>));
  command.twins = {
      {.name = "kafka-server-start.sh", .raw_arguments = true, .run = run_kafka_server_start}};
  return command;
}

Command local_run_command() {
  Command command = local_action("run", "Run a script against the cluster", run_local_run);
  command.description =
      "The command runs in a network namespace in which only this cluster's ports answer.\n"
      "REGENT_BOOTSTRAP_SERVER and REGENT_CLUSTER_ID name the cluster, and REGENT_LOCAL_DIR and\n"
      "REGENT_STOP_UNDER its folder. REGENT_COMMAND_CONFIG is unset, and regent and its\n"
      "kafka-*.sh scripts come first on the PATH. Exits as the command does.";
  command.flags.push_back(
      {"--unconfined", FlagType::toggle, "", "Let the command reach the whole network"});
  command.common = {.output = false};
  command.operands = "-- COMMAND [ARGUMENT]...";
  command.examples = {"regent local run --dir ./rehearsal -- ./runbook.sh"};
  return command;
}

Command local_down_command() {
  Command command =
      local_action("down", "Stop the cluster and keep its data", beside_brokers<run_local_down>);
  command.twins = {
      {.name = "kafka-server-stop.sh", .raw_arguments = true, .run = run_kafka_server_stop}};
  return command;
}

}  // namespace

Command local_command() {
  Command status = local_action("status", "Show the brokers and their processes",
                                beside_brokers<run_local_status>);
  status.common = {};
  return {.name = "local",
          .summary = "Run a cluster on this machine, or rehearse on a copy of another",
          .examples = {"regent local up --dir ./cluster",
                       "regent local run --dir ./cluster -- regent doctor",
                       "regent local down --dir ./cluster"},
          .subcommands = {local_up_command(), status, local_down_command(), local_start_command(),
                          local_broker_action("stop", "Stop a broker with SIGTERM, and wait",
                                              beside_brokers<run_local_stop>),
                          with_broker_settings(local_broker_action(
                              "restart", "Stop a broker if it is running, then start it",
                              beside_brokers<run_local_restart>)),
                          local_broker_action("kill", "Kill a broker with SIGKILL",
                                              beside_brokers<run_local_kill>),
                          local_run_command()}};
}

}  // namespace regent
