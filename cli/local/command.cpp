#include <algorithm>
#include <array>

#include "cli/local/confinement.h"
#include "cli/local/local.h"
#include "cluster/config/config_keys.h"
#include "cluster/config/files/config_providers.h"
#include "cluster/config/files/security_keys.h"
#include "cluster/config/units.h"

namespace regent {
namespace {

/// They keep a local cluster on loopback and inside its folder.
constexpr std::array<std::string_view, 11> keys_local_sets{"broker.id",
                                                           "listeners",
                                                           "log.dirs",
                                                           "zookeeper.connect",
                                                           "regent.admin.url",
                                                           "regent.admin.listener",
                                                           "regent.metadata.dir",
                                                           "regent.local.dir",
                                                           "regent.rehearsal.dir",
                                                           "controller.quorum.voters",
                                                           "metadata.log.dir"};

/// For the actions that start, signal or look for the brokers' processes.
template <Run Action>
Result<ExitCode> unconfined_run(Context& context) {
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
      .run = unconfined_run<run_local_up>};
}

Command local_run_command() {
  Command command = local_action("run", "Run a script against the cluster", run_local_run);
  command.description =
      "The command runs in a network namespace in which only this cluster's ports answer.\n"
      "REGENT_BOOTSTRAP_SERVER and REGENT_CLUSTER_ID name the cluster, and REGENT_LOCAL_DIR and\n"
      "REGENT_STOP_UNDER its folder. REGENT_CONTEXT and REGENT_COMMAND_CONFIG are unset, and\n"
      "regent and its kafka-*.sh scripts come first on the PATH. Exits as the command does.";
  command.flags.push_back(local_flags::unconfined);
  command.common = {.output = false};
  command.operands = "-- COMMAND [ARGUMENT]...";
  command.examples = {"regent local run --dir ./rehearsal -- ./runbook.sh"};
  return command;
}

}  // namespace

Result<LocalCluster> open_local_cluster(const Context& context) {
  REGENT_ASSIGN(cluster, LocalCluster::at(context.args()[local_flags::dir]));
  REGENT_TRY(cluster.read_record());
  if (cluster.record.cluster_id.empty()) {
    return fail(ErrorCode::not_found,
                "the cluster in {} has not finished starting; wait, or run regent local up again",
                cluster.shown_dir());
  }
  const std::optional<std::string> expected = context.args()[flags::expect_cluster_id];
  if (expected && *expected != cluster.record.cluster_id) {
    return fail(ErrorCode::wrong_cluster, "the cluster in {} is {}, not {}", cluster.shown_dir(),
                printable(cluster.record.cluster_id), printable(*expected));
  }
  return std::move(cluster);
}

Result<ConfigMap> local_settings(Context& context) {
  ConfigMap settings;
  for (const std::string& item : context.args()[local_flags::set]) {
    const std::size_t equals = item.find('=');
    const std::string name(trim(std::string_view(item).substr(0, equals)));
    if (equals == std::string::npos || name.empty()) {
      return usage_error("--set takes key=value, not '{}'", printable(item));
    }
    REGENT_TRY(check_not_secret("--set", name, item.substr(equals + 1)));
    REGENT_ASSIGN(value, in_keys_own_unit(name, item.substr(equals + 1)));
    settings[name] = value;
    // Roles have an effect if there is an authorizer, and the broker's log tells if not.
    if (is_provider_key(name) || (is_security_key(name) && name.ends_with(".users"))) continue;
    const ConfigKey* key = find_broker_key(name);
    if (key == nullptr || !key->effective) {
      const auto likely = key == nullptr ? likely_key(name, false) : std::nullopt;
      context.warn("{} has no effect in Regent{}", printable(name),
                   likely ? fmt::format("; did you mean {}?", *likely) : "");
    }
    if (key == nullptr) continue;
    if (std::ranges::count(keys_local_sets, key->name) > 0) {
      return usage_error("--set cannot change {}: regent local chooses it", name);
    }
    // What a provider gives is checked when the broker's file is written.
    if (is_placeholder(value)) continue;
    REGENT_ASSIGN(canonical, canonical_value(*key, name, value));
    settings[name] = canonical;
  }
  return settings;
}

Command local_command() {
  Command status = local_action("status", "Show the brokers and their processes",
                                unconfined_run<run_local_status>);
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
                       unconfined_run<run_local_down>),
          with_broker_settings(local_broker_action(
              "start", "Start a broker, or add one, and wait until it is registered",
              unconfined_run<run_local_start>)),
          local_broker_action("stop", "Stop a broker with SIGTERM, and wait",
                              unconfined_run<run_local_stop>),
          with_broker_settings(local_broker_action("restart",
                                                   "Stop a broker if it is running, then start it",
                                                   unconfined_run<run_local_restart>)),
          local_broker_action("kill", "Kill a broker with SIGKILL", unconfined_run<run_local_kill>),
          local_run_command()}};
}

}  // namespace regent
